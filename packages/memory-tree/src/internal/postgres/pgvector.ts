// The centres get a column of pgvector's type at the first `embed`, so a server without the extension needs nothing.
// They are scanned, not indexed: the answer is exact under any filter, and no index keeps a deleted vector.
import * as Effect from "effect/Effect"
import type { SqlClient } from "effect/sql/SqlClient"
import type { Fragment } from "effect/sql/Statement"
import { EmbedError } from "../../domain/embedding.ts"
import { toBytes, type Vector } from "../meaning/vectors.ts"
import type { VectorSupport } from "../sql/Database.ts"

/** "vect" in ASCII. */
const EMBED_LOCK = 0x76656374
/** Well within the silence after which a connection counts as dead. */
const HEARTBEAT_SECONDS = 10

const missing = (detail: string, cause?: unknown): EmbedError =>
  new EmbedError({ reason: { _tag: "PgvectorMissing", detail }, cause })

/** The extension's schema, quoted. Some hosts keep it off the search path. */
const schemaOfExtension = (sql: SqlClient) =>
  Effect.map(
    sql<{
      schema: string
    }>`SELECT extnamespace::regnamespace::text AS schema FROM pg_extension WHERE extname = 'vector'`,
    ([found]) => found?.schema,
  )

const createExtension = Effect.fnUntraced(function* (sql: SqlClient) {
  const available = yield* sql`SELECT 1 FROM pg_available_extensions WHERE name = 'vector'`
  if (available.length === 0) {
    return yield* missing("install it on the server (its package is named like postgresql-17-pgvector), and try again.")
  }
  yield* Effect.mapError(sql`CREATE EXTENSION IF NOT EXISTS vector`, (cause) =>
    missing(`the server has it, but a superuser must run "CREATE EXTENSION vector" in this database.`, cause),
  )
})

const prepare = Effect.fnUntraced(function* (sql: SqlClient) {
  const column =
    yield* sql`SELECT 1 FROM pg_attribute WHERE attrelid = 'forkleaf_centres'::regclass AND attname = 'centre'`
  if (column.length > 0) return
  if ((yield* schemaOfExtension(sql)) === undefined) yield* createExtension(sql)
  const schema = yield* schemaOfExtension(sql)
  yield* sql.unsafe(`ALTER TABLE forkleaf_centres ADD COLUMN IF NOT EXISTS centre ${schema}.vector`)
})

/** The lock lasts as long as a transaction that does nothing else. One that belongs to a connection would fail behind a pooler. */
const tryLock = Effect.fnUntraced(function* (sql: SqlClient) {
  const connection = yield* sql.reserve
  const run = (statement: string) => connection.executeValues(statement, [])
  yield* Effect.acquireRelease(run("BEGIN ISOLATION LEVEL READ COMMITTED"), () => Effect.ignore(run("ROLLBACK")))
  // A holder whose host has died must not keep it.
  yield* run(`SET LOCAL idle_in_transaction_session_timeout = '${HEARTBEAT_SECONDS * 6}s'`)
  const [row] = yield* run(`SELECT pg_try_advisory_xact_lock(${EMBED_LOCK}, 'forkleaf_centres'::regclass::oid::int)`)
  const beat = Effect.delay(run("SELECT 1"), `${HEARTBEAT_SECONDS} seconds`)
  yield* Effect.forkScoped(Effect.ignore(Effect.forever(beat)))
  return row?.[0] === true
})

export const pgvector = (sql: SqlClient): VectorSupport => {
  const schema = Effect.map(schemaOfExtension(sql), (name = "public") => sql.literal(name))
  const asVector = (vector: Vector, inSchema: Fragment): Fragment =>
    sql`${`[${vector.join(",")}]`}::text::${inSchema}.vector`

  return {
    prepare: prepare(sql),
    tryLock: tryLock(sql),
    insertCentres: Effect.fnUntraced(function* (namespace, leaf, centres) {
      const inSchema = yield* schema
      for (const [number, centre] of centres.entries()) {
        yield* sql`INSERT INTO forkleaf_centres (namespace, leaf, number, data, centre)
          VALUES (${namespace}, ${leaf}, ${number}, ${toBytes(centre)}, ${asVector(centre, inSchema)})`
      }
    }),
    nearest: Effect.fnUntraced(function* ({ namespace, vector, count, within }) {
      const inSchema = yield* schema
      const isWithin = within === undefined ? sql`TRUE` : sql`leaf = ANY (${[...within].map(String)})`
      // As a subquery, the vector is parsed once and not for each row.
      const rows = yield* sql<{ leaf: number }>`
        SELECT leaf FROM forkleaf_centres WHERE namespace = ${namespace} AND ${isWithin}
        ORDER BY ${inSchema}.cosine_distance(centre, (SELECT ${asVector(vector, inSchema)})), leaf DESC LIMIT ${count}`
      return rows.map((row) => row.leaf)
    }),
  }
}
