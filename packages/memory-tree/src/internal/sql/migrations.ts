import * as Effect from "effect/Effect"
import type { SqlError } from "effect/sql/SqlError"
import { StoreError } from "../../domain/errors.ts"
import { type Database, transaction } from "./Database.ts"

/** The words of the schema that differ between databases. */
interface Dialect {
  /** Goes before the name of a table or an index that is being made. */
  readonly schema: string
  readonly bytes: string
  readonly float: string
  readonly long: string
  readonly tableOptions: string
}

const tableMaker =
  ({ schema, tableOptions }: Dialect) =>
  (name: string, columns: string): string =>
    `CREATE TABLE ${schema}forkleaf_${name} (namespace TEXT NOT NULL, ${columns}) ${tableOptions}`

/** Step n takes a store from format n to n + 1. A released step never changes. */
const steps: ReadonlyArray<(dialect: Dialect) => ReadonlyArray<string>> = [
  (dialect) => {
    const { schema, bytes, float, long } = dialect
    const table = tableMaker(dialect)
    const time = (name: string): string => `${name} ${float} NOT NULL CHECK (abs(${name}) <= 8.64e15)`
    return [
      table("namespaces", "last_key INTEGER NOT NULL, PRIMARY KEY (namespace)"),
      table(
        "nodes",
        `key INTEGER NOT NULL, id TEXT NOT NULL, parent_id TEXT, tree TEXT NOT NULL, level INTEGER NOT NULL,
        ${time("started_at")}, ${time("ended_at")}, ${time("stored_at")},
        tokens INTEGER NOT NULL, size INTEGER NOT NULL, revision INTEGER NOT NULL, stale INTEGER NOT NULL,
        session_key TEXT, parent_session_key TEXT, session_id TEXT, parent_session_id TEXT,
        project TEXT, source TEXT, title TEXT NOT NULL, summariser TEXT, summary TEXT,
        PRIMARY KEY (namespace, key)`,
      ),
      `CREATE UNIQUE INDEX ${schema}forkleaf_nodes_session ON forkleaf_nodes (namespace, session_key)`,
      `CREATE INDEX ${schema}forkleaf_nodes_id ON forkleaf_nodes (namespace, id)`,
      `CREATE INDEX ${schema}forkleaf_nodes_parent ON forkleaf_nodes (namespace, parent_id, tree)`,
      `CREATE INDEX ${schema}forkleaf_nodes_time ON forkleaf_nodes (namespace, ended_at, started_at, tree, key)`,
      table(
        "parts",
        `leaf INTEGER NOT NULL, first_turn INTEGER NOT NULL, terms ${bytes} NOT NULL, turns TEXT NOT NULL,
        PRIMARY KEY (namespace, leaf, first_turn)`,
      ),
      table("chunks", "id TEXT NOT NULL, leaf INTEGER NOT NULL, PRIMARY KEY (namespace, id)"),
      table(
        "segments",
        "key INTEGER NOT NULL, page_count INTEGER NOT NULL, bytes INTEGER NOT NULL, PRIMARY KEY (namespace, key)",
      ),
      table("pages", `address ${long} NOT NULL, data ${bytes} NOT NULL, PRIMARY KEY (namespace, address)`),
      table(
        "tombstones",
        `session_key TEXT NOT NULL, parent_session_key TEXT, session_id TEXT NOT NULL, parent_session_id TEXT,
        PRIMARY KEY (namespace, session_key)`,
      ),
      table("bookmarks", "key TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (namespace, key)"),
    ]
  },
  // It only adds, so a store of format 1 that cannot be written to is still read by the same queries.
  (dialect) => {
    const table = tableMaker(dialect)
    return [
      table("footprints", "leaf INTEGER NOT NULL, footprint TEXT NOT NULL, PRIMARY KEY (namespace, leaf)"),
      table("exclusions", "key TEXT NOT NULL, rule TEXT NOT NULL, PRIMARY KEY (namespace, key)"),
      table(
        "secrets",
        `digest TEXT NOT NULL, salt TEXT NOT NULL, length INTEGER NOT NULL, checksum INTEGER NOT NULL,
        PRIMARY KEY (namespace, digest)`,
      ),
      table(
        "models",
        `id TEXT NOT NULL, version TEXT NOT NULL, settings TEXT NOT NULL, dimensions INTEGER NOT NULL,
        baseline ${dialect.float} NOT NULL, PRIMARY KEY (namespace)`,
      ),
      table(
        "vectors",
        `leaf INTEGER NOT NULL, turn INTEGER NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL,
        digest INTEGER NOT NULL, data ${dialect.bytes} NOT NULL, PRIMARY KEY (namespace, leaf, turn, start)`,
      ),
      table(
        "centres",
        `leaf INTEGER NOT NULL, number INTEGER NOT NULL, data ${dialect.bytes} NOT NULL,
        PRIMARY KEY (namespace, leaf, number)`,
      ),
      table("embedded", "leaf INTEGER NOT NULL, PRIMARY KEY (namespace, leaf)"),
      `CREATE INDEX ${dialect.schema}forkleaf_nodes_period
        ON forkleaf_nodes (namespace, tree, level, ended_at, key, started_at)`,
    ]
  },
  (dialect) => {
    const table = tableMaker(dialect)
    return [
      table(
        "names",
        `key TEXT NOT NULL, project TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, repository TEXT,
        seen_at ${dialect.float} NOT NULL, PRIMARY KEY (namespace, key)`,
      ),
      table(
        "kept_out",
        `rule_key TEXT NOT NULL, session_key TEXT NOT NULL, session_id TEXT NOT NULL, parent_session_id TEXT,
        PRIMARY KEY (namespace, rule_key, session_key)`,
      ),
      table("settings", "name TEXT NOT NULL, value INTEGER NOT NULL, PRIMARY KEY (namespace, name)"),
      "INSERT INTO forkleaf_settings SELECT namespace, 'upgraded_at_key', last_key FROM forkleaf_namespaces",
      `ALTER TABLE ${dialect.schema}forkleaf_tombstones ADD COLUMN fingerprint TEXT`,
    ]
  },
]

/** The format that this release writes. */
export const FORMAT = steps.length

interface Migration {
  readonly dialect: Dialect
  /** The store's format, 0 if it is new. */
  readonly readFormat: Effect.Effect<number, SqlError | StoreError>
  /** Runs first in the transaction, and keeps other processes out of it. */
  readonly lock: Effect.Effect<unknown, SqlError>
  readonly writeFormat: Effect.Effect<unknown, SqlError>
}

/**
 * Brings a store up to `FORMAT` in one transaction, and gives the database to use from then on. A current store is only
 * read. An older one that refuses the write is left as it is, and refuses every other write in the same words.
 */
export const migrate = Effect.fnUntraced(function* (
  database: Database,
  { dialect, readFormat, lock, writeFormat }: Migration,
) {
  const readKnownFormat = Effect.filterOrFail(
    readFormat,
    (found) => found <= FORMAT,
    (found) => new StoreError({ store: database.location, reason: { _tag: "NewerFormat", found, supported: FORMAT } }),
  )
  const found = yield* readKnownFormat
  if (found === FORMAT) return database
  const upgrade = transaction(
    database,
    database.beginWrite,
    Effect.gen(function* () {
      yield* lock
      const from = yield* readKnownFormat
      const statements = steps.slice(from).flatMap((step) => step(dialect))
      for (const statement of statements) yield* database.sql.unsafe(statement).unprepared
      if (from === 1 || from === 2) {
        const { catchUpTo3 } = yield* Effect.promise(() => import("./catchUpTo3.ts"))
        yield* catchUpTo3(database)
      }
      yield* writeFormat
    }),
  )
  return yield* Effect.catchTag(Effect.as(upgrade, database), "SqlError", (error) =>
    found > 0 && database.reasonFor(error)._tag === "AccessDenied"
      ? Effect.succeed<Database>({
          ...database,
          isOutdated: found < 2,
          lacksFormat3: true,
          guardWrite: Effect.fail(error),
        })
      : Effect.fail(error),
  )
})
