// The driver cannot finalise a statement, and SQLite closes no connection until all of its statements are collected as
// garbage. But it does close a file that is detached. So a store's file is attached, as `store`, to an empty database.
import { createRequire } from "node:module"
import type * as Sqlite from "@photostructure/sqlite"
import * as Effect from "effect/Effect"
import { sqlErrorOf, sqliteClient } from "./client.ts"
import { accessTo, IN_MEMORY } from "./file.ts"

/** One that has no file attached. If each were left to the collector, a server that opens a store a call would hold 100 MB of them. */
let spare: Sqlite.DatabaseSyncInstance | undefined

/** A connection of the driver's own. */
export const openFile = (path: string): Sqlite.DatabaseSyncInstance => {
  // Required here, so that PostgreSQL's users and commands without a store never load the native addon.
  const { DatabaseSync }: typeof Sqlite = createRequire(import.meta.url)("@photostructure/sqlite")
  return new DatabaseSync(path)
}

const takeConnection = (): Sqlite.DatabaseSyncInstance => {
  const connection = spare ?? openFile(IN_MEMORY)
  spare = undefined
  return connection
}

const detach = Effect.fnUntraced(function* (connection: Sqlite.DatabaseSyncInstance) {
  const attempt = (step: () => void): Effect.Effect<boolean> => Effect.isSuccess(Effect.try(step))
  // Only the last to leave empties the WAL. This brings the file up to date while others stay.
  yield* attempt(() => connection.exec("PRAGMA store.wal_checkpoint(PASSIVE)"))
  const isDetached = yield* attempt(() => connection.exec("DETACH store"))
  if (isDetached && spare === undefined && !connection.isTransaction) spare = connection
  else yield* attempt(() => connection.close())
})

/** A client of the file at `location`, which is open until the scope closes. */
export const attach = Effect.fnUntraced(function* (location: string) {
  const { name, isWritable, hasChanged } = yield* Effect.try({ try: () => accessTo(location), catch: sqlErrorOf })
  const connection = yield* Effect.acquireRelease(Effect.try({ try: takeConnection, catch: sqlErrorOf }), detach)
  // The connection may then serve another store, which a service that has outlived its Layer must not reach.
  let isClosed = false
  yield* Effect.addFinalizer(() => Effect.sync(() => (isClosed = true)))
  const sql = yield* sqliteClient(connection, { isClosed: () => isClosed, hasChanged })

  // A table made without `store.` before its name then fails, where it would be lost at the next close.
  yield* sql`PRAGMA main.max_page_count = 1`
  // On macOS, a plain fsync leaves a commit in the drive's cache.
  yield* sql`PRAGMA fullfsync = ON`
  // In the exclusive mode SQLite reads a WAL without a -shm file.
  yield* hasChanged === undefined ? sql`PRAGMA locking_mode = NORMAL` : sql`PRAGMA locking_mode = EXCLUSIVE`
  yield* sql`ATTACH ${name} AS store`
  yield* sql`PRAGMA store.synchronous = FULL`
  return { sql, isWritable }
})
