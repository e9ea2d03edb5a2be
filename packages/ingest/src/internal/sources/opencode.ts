import { statSync } from "node:fs"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import { findSessions, readFile } from "forkleaf/transcripts"
import { dataHome, expandHome, setting } from "../home.ts"
import type { Input } from "../Input.ts"
import { filesLike } from "./files.ts"
import type { Source } from "./Source.ts"

const sessionInput = (path: string, { sessionId, stamp }: { sessionId: string; stamp: string }): Input => ({
  name: `${path}#${sessionId}`,
  size: 0,
  isNamed: true,
  stamp,
  read: ({ onWarning }) => Stream.result(readFile(path, { sessionIds: [sessionId], onWarning })),
})

/**
 * The newest rows are in a log beside the database. Its stamp leaves out the `ctime`, since SQLite sets the log's
 * owner whenever root opens it, even to read.
 */
const stampOfLog = (database: string): string | undefined =>
  Result.try(() => statSync(`${database}-wal`)).pipe(
    Result.map(({ size, mtimeMs }) => `${size} ${mtimeMs}`),
    Result.getOrUndefined,
  )

/** While its stamp is the same, the database is not even opened. */
const databaseInput = (file: Input): Input => ({
  ...file,
  stamp: file.stamp && `${file.stamp} ${stampOfLog(file.name) ?? "no log"}`,
  parts: Effect.map(findSessions(file.name), (sessions) => sessions.map((each) => sessionInput(file.name, each))),
})

const databasesAt = filesLike("{opencode,kilo}.db", "{opencode,kilo}-*.db")

/** All sessions are in one SQLite database, or in one for each release channel, unless `variable` names another. */
const databasesOf = (app: string, variable: string): Source => ({
  places: Effect.gen(function* () {
    const folder = join(yield* dataHome, app)
    const chosen = yield* setting(variable)
    return [chosen === undefined ? folder : resolve(folder, yield* expandHome(chosen))]
  }),
  sessionsAt: (place) => Effect.map(databasesAt(place), (files) => files.map(databaseInput)),
})

export const opencode: Source = databasesOf("opencode", "OPENCODE_DB")

/** Today's Kilo Code is built on opencode. */
export const kilo: Source = databasesOf("kilo", "KILO_DB")
