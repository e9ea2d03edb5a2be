import { realpathSync } from "node:fs"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { SqlClient } from "effect/sql/SqlClient"
import type { SqlError } from "effect/sql/SqlError"
import { type Centres, nearestAmong, toCentres } from "../meaning/nearest.ts"
import { fromBytes, toBytes } from "../meaning/vectors.ts"
import type { NearestQuery, VectorSupport } from "../sql/Database.ts"
import { isLocked, sqlErrorOf } from "./client.ts"
import { openFile } from "./connection.ts"
import { IN_MEMORY } from "./file.ts"

/** Reading the centres takes several times as long as searching them. This outlives a Layer, as `mcp` opens one a call. */
let lastRead: { readonly version: string; readonly centres: Centres } | undefined

const centresFor = Effect.fnUntraced(function* (sql: SqlClient, { namespace, version }: NearestQuery) {
  if (lastRead?.version === version) return lastRead.centres
  const rows = yield* sql<{ leaf: number; data: Uint8Array }>`
    SELECT leaf, data FROM forkleaf_centres WHERE namespace = ${namespace}`
  const centres = toCentres(rows.map(({ leaf, data }) => ({ leaf, vector: fromBytes(data) })))
  lastRead = { version, centres }
  return centres
})

/** SQLite's own lock, on an empty file beside the store. The system frees it when its holder dies, even by kill -9. */
const tryFileLock = Effect.fnUntraced(function* (store: string) {
  const open = Effect.try({ try: () => openFile(`${realpathSync(store)}-embed`), catch: sqlErrorOf })
  const file = yield* Effect.acquireRelease(open, (opened) => Effect.sync(() => opened.close()))
  const lock = Effect.try({ try: () => file.exec("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE"), catch: sqlErrorOf })
  return yield* Effect.catchIf(Effect.as(lock, true), isLocked, () => Effect.succeed(false))
})

/** A store with no file is in one process only. */
const makeFlagLock = (): Effect.Effect<boolean, SqlError, Scope.Scope> => {
  let contenders = 0
  return Effect.acquireRelease(
    Effect.sync(() => ++contenders === 1),
    () => Effect.sync(() => contenders--),
  )
}

export const sqliteVectors = (sql: SqlClient, location: string): VectorSupport => ({
  prepare: Effect.void,
  tryLock: location === IN_MEMORY ? makeFlagLock() : tryFileLock(location),
  insertCentres: (namespace, leaf, centres) =>
    Effect.forEach(
      centres,
      (centre, number) =>
        sql`INSERT INTO forkleaf_centres ${sql.insert({ namespace, leaf, number, data: toBytes(centre) })}`,
    ),
  nearest: (query) => Effect.map(centresFor(sql, query), (centres) => nearestAmong(centres, query)),
})
