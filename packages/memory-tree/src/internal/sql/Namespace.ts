import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { SqlError } from "effect/sql/SqlError"
import type { Fragment } from "effect/sql/Statement"
import { StoreError } from "../../domain/errors.ts"
import { safeCut } from "../../text/clip.ts"
import { plainPieceOf } from "../../text/literal.ts"
import { type Database, transaction } from "./Database.ts"

/** One tenant's view of the database. Every query takes one, and filters by `namespaceFilter`. */
export interface Namespace extends Database {
  readonly name: string
  readonly namespaceFilter: Fragment
}

/** Some reads or writes of the database. */
export type Query<A> = Effect.Effect<A, SqlError | StoreError>

/** Text is stored with JSON's escapes, since neither database keeps NUL or a lone surrogate. */
export const escape = (text: string): string => JSON.stringify(text).slice(1, -1)

/** The text that `escape` was given. */
export const unescape = (stored: string): string =>
  stored.includes("\\")
    ? stored.replace(/\\(?:u[\da-f]{4}|["\\bfnrt])/g, (code): string => JSON.parse(`"${code}"`))
    : stored

/** `escape`, for a column that may be NULL. */
export const escapeOptional = (text: string | undefined): string | null => (text === undefined ? null : escape(text))
/** `unescape`, for a column that may be NULL. */
export const unescapeOptional = (stored: string | null): string | undefined =>
  stored === null ? undefined : unescape(stored)

/** The view that the tenant of this name has. */
export const namespaceOf = (database: Database, name: string): Namespace => ({
  ...database,
  name: escape(name),
  namespaceFilter: database.sql`namespace = ${escape(name)}`,
})

/** The error for a row that cannot be what we wrote. */
export const damaged = ({ location }: Namespace, detail: string): StoreError =>
  new StoreError({ store: location, reason: { _tag: "Damaged", detail } })

/** SQLite refuses a pattern of 50,000 bytes, and this much of a text already rules out nearly every row. */
const PATTERN_CHARACTERS = 200

/** Follows a column of escaped text or JSON: true if it has `text` in any letter case, and seldom if it has not. */
export const mayHave = ({ isLike }: Namespace, text: string): Fragment => {
  const piece = plainPieceOf(text.slice(0, safeCut(text, PATTERN_CHARACTERS)))
  return isLike(`%${escape(piece).replace(/[!%_]/g, "!$&")}%`)
}

/** The rows of a table that format 1 lacks. */
export const newRows = <Row>(db: Namespace, query: Query<ReadonlyArray<Row>>): Query<ReadonlyArray<Row>> =>
  db.isOutdated ? Effect.succeed([]) : query

/** The rows of a table that formats 1 and 2 lack. */
export const rowsOfFormat3 = <Row>(db: Namespace, query: Query<ReadonlyArray<Row>>): Query<ReadonlyArray<Row>> =>
  db.lacksFormat3 ? Effect.succeed([]) : query

const ROWS_PER_INSERT = 128

/** Inserts rows into the tenant's part of a table, many to a statement. */
export const insertRows = (
  { sql, name }: Namespace,
  table: string,
  rows: ReadonlyArray<Readonly<Record<string, unknown>>>,
  onConflict = "",
): Query<void> =>
  Effect.forEach(
    Arr.chunksOf(
      rows.map((row): Record<string, unknown> => ({ namespace: name, ...row })),
      ROWS_PER_INSERT,
    ),
    (some) => sql`INSERT INTO ${sql(table)} ${sql.insert(some)} ${sql.literal(onConflict)}`,
    { discard: true },
  )

/** Reads that all see the same moment. */
export const snapshot = <A, E>(namespace: Namespace, reads: Effect.Effect<A, E>): Effect.Effect<A, E | SqlError> =>
  transaction(namespace, namespace.beginSnapshot, reads)

/**
 * A transaction with the namespace to itself. Its row is the only lock that a writer waits for, so there is no
 * deadlock, and it also holds the counter behind `nextKey`.
 */
export const exclusively = <A, E>(
  db: Namespace,
  writes: (nextKey: () => number) => Effect.Effect<A, E>,
): Effect.Effect<A, E | SqlError> =>
  transaction(
    db,
    db.beginWrite,
    Effect.gen(function* () {
      const { sql, name, namespaceFilter } = db
      yield* db.guardWrite
      const [row] = yield* sql<{ last_key: number }>`
        INSERT INTO forkleaf_namespaces (namespace, last_key) VALUES (${name}, 0)
        ON CONFLICT (namespace) DO UPDATE SET last_key = forkleaf_namespaces.last_key RETURNING last_key`
      let lastKey = row?.last_key ?? 0
      const result = yield* writes(() => ++lastKey)
      if (lastKey !== row?.last_key)
        yield* sql`UPDATE forkleaf_namespaces SET last_key = ${lastKey} WHERE ${namespaceFilter}`
      return result
    }),
  )

const tables = [
  "nodes",
  "parts",
  "chunks",
  "footprints",
  "segments",
  "pages",
  "tombstones",
  "bookmarks",
  "exclusions",
  "kept_out",
  "secrets",
  "settings",
  "names",
  "models",
  "vectors",
  "centres",
  "embedded",
  "namespaces",
]

/** Deletes the tenant's rows from every table. */
export const deleteEverything = ({ sql, namespaceFilter }: Namespace): Query<void> =>
  Effect.forEach(tables, (table) => sql`DELETE FROM ${sql(`forkleaf_${table}`)} WHERE ${namespaceFilter}`, {
    discard: true,
  })
