import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { SqlClient } from "effect/sql/SqlClient"
import type { SqlError } from "effect/sql/SqlError"
import { StoreError } from "../../domain/errors.ts"
import { type Database, failuresOf } from "../sql/Database.ts"
import { FORMAT, migrate } from "../sql/migrations.ts"
import { CLOSED, isLocked, pause } from "./client.ts"
import { attach } from "./connection.ts"
import { IN_MEMORY } from "./file.ts"
import { sqliteVectors } from "./vectors.ts"

/** "leaf" in ASCII. It tells our files from other programs' databases. */
const APPLICATION_ID = 0x6c656166
const CHECKPOINT_ATTEMPTS = 300

const reasonFor = (error: SqlError): StoreError["reason"] => {
  const detail = error.message
  if (/not a database|same text encoding/.test(detail)) return { _tag: "NotAStore", detail }
  if (/disk is full|ENOSPC|EDQUOT/.test(detail)) return { _tag: "Full", detail }
  if (/readonly/.test(detail))
    return { _tag: "AccessDenied", detail: `it can be read, but its file or folder is read-only (${detail})` }
  if (/EACCES|EPERM|EROFS/.test(detail)) return { _tag: "AccessDenied", detail }
  if (/unable to open|null bytes|\bE[A-Z]+\b/.test(detail)) return { _tag: "CannotOpen", detail }
  if (/disk I\/O/.test(detail)) return { _tag: "IoFailed", detail }
  if (detail === CLOSED) return { _tag: "Closed" }
  if (isLocked(error)) return { _tag: "Unavailable", detail: "another process has been writing to it for minutes" }
  return { _tag: /malformed|no such|constraint/i.test(detail) ? "Damaged" : "Unavailable", detail }
}

const readFormat = Effect.fnUntraced(function* (sql: SqlClient, store: string) {
  // In this order, since another process may be making the store: once there are tables, the header is written too.
  const [schema] = yield* sql<{ tables: number }>`SELECT count(*) AS tables FROM store.sqlite_schema`
  const [owner] = yield* sql<{ application_id: number }>`PRAGMA store.application_id`
  const [format] = yield* sql<{ user_version: number }>`PRAGMA store.user_version`
  if (owner?.application_id === APPLICATION_ID) return format?.user_version ?? 0
  if (owner?.application_id === 0 && schema?.tables === 0) return 0
  return yield* new StoreError({ store, reason: { _tag: "NotAStore", detail: "it is another program's database" } })
})

/** Deleted words linger in free space and in the WAL. So rewrite the file, then empty the WAL once no one reads it. */
const scrub = Effect.fnUntraced(
  function* (sql: SqlClient) {
    yield* sql`VACUUM store`
    for (let attempt = 0; attempt < CHECKPOINT_ATTEMPTS; attempt++) {
      const [checkpoint] = yield* sql<{ busy: number }>`PRAGMA store.wal_checkpoint(TRUNCATE)`
      if (checkpoint?.busy === 0) return true
      yield* pause
    }
    return false
  },
  // The rows are already deleted, so no room for the rewrite is a delay and not a failure.
  Effect.orElseSucceed(() => false),
)

/** Opens or makes the file, and brings it up to today's format. It is open as long as the scope. */
export const openSqlite = (path: string): Effect.Effect<Database, StoreError, Scope.Scope> => {
  // Made absolute, so that a name such as `file:x` is never read as a URI.
  const location = path === IN_MEMORY ? path : resolve(path)
  return Effect.gen(function* () {
    const { sql, isWritable } = yield* attach(location)
    let owesScrub = false
    yield* Effect.addFinalizer(() => (owesScrub ? scrub(sql) : Effect.void))
    const database: Database = {
      sql,
      location,
      isOutdated: false,
      beginSnapshot: "BEGIN",
      // A deferred transaction that turns to writing can fail without waiting.
      beginWrite: "BEGIN IMMEDIATE",
      guardWrite: Effect.void,
      isOneOf: (values) => sql`IN (SELECT value FROM json_each(${JSON.stringify(values)}))`,
      isLike: (pattern) => sql`LIKE ${pattern} ESCAPE '!'`,
      size: Effect.gen(function* () {
        const [pages] = yield* sql<{ page_count: number }>`PRAGMA store.page_count`
        const [page] = yield* sql<{ page_size: number }>`PRAGMA store.page_size`
        return (pages?.page_count ?? 0) * (page?.page_size ?? 0)
      }),
      // The first counts other connections' commits, and the second our own changes.
      revisionOf: () =>
        Effect.map(Effect.all([sql`PRAGMA store.data_version`, sql`SELECT total_changes()`]), (rows) =>
          JSON.stringify(rows.flat().flatMap(Object.values)),
        ),
      scrub: scrub(sql),
      scrubOnClose: Effect.sync(() => {
        owesScrub = true
      }),
      integrityProblems: Effect.map(sql<{ integrity_check: string }>`PRAGMA store.integrity_check`, (rows) =>
        rows.map((row) => row.integrity_check).filter((finding) => finding !== "ok"),
      ),
      vectors: sqliteVectors(sql, location),
      reasonFor,
    }
    const migrated = yield* migrate(database, {
      dialect: { schema: "store.", bytes: "BLOB", float: "REAL", long: "INTEGER", tableOptions: "STRICT" },
      readFormat: readFormat(sql, location),
      lock: Effect.void,
      writeFormat: Effect.all([
        sql.unsafe(`PRAGMA store.application_id = ${APPLICATION_ID}`),
        sql.unsafe(`PRAGMA store.user_version = ${FORMAT}`),
      ]),
    })
    if (isWritable) yield* sql`PRAGMA store.journal_mode = WAL`
    return migrated
  }).pipe(failuresOf({ location, reasonFor }))
}
