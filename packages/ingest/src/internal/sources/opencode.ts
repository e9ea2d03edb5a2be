import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { findFiles, findSessions, readFile } from "forkleaf/transcripts"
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

/** While the stamp is the same, the database is not even opened. */
const databaseInput = Effect.fnUntraced(function* (file: Input): Effect.fn.Return<Input> {
  // The newest rows are in this log. An empty one, which any reader leaves behind, is as good as none.
  const [log] = yield* findFiles(`${file.name}-wal`)
  return {
    ...file,
    stamp: file.stamp && log?.size ? `${file.stamp} ${log.stamp}` : file.stamp,
    parts: Effect.map(findSessions(file.name), (sessions) => sessions.map((each) => sessionInput(file.name, each))),
  }
})

const databasesAt = filesLike("opencode.db", "opencode-*.db")

/** All sessions are in one SQLite database, or in one for each release channel. */
export const opencode: Source = {
  places: Effect.gen(function* () {
    const folder = join(yield* dataHome, "opencode")
    const chosen = yield* setting("OPENCODE_DB")
    return [chosen === undefined ? folder : resolve(folder, yield* expandHome(chosen))]
  }),
  sessionsAt: (place) => Effect.flatMap(databasesAt(place), Effect.forEach(databaseInput)),
}
