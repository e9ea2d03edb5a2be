import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { folderSetting } from "../home.ts"
import { filesLike } from "./files.ts"
import type { Source } from "./Source.ts"

/** A session's file is named by its time and the first 8 characters of its id. */
const idStartOf = (file: string): string | undefined => /session-[\dT-]+-([\da-f]{8})\.jsonl?$/.exec(file)?.[1]

/** A session is `tmp/<project>/chats/session-….jsonl`, once `.json`, and its sub-agents are in `chats/<id>/`. */
export const geminiCli: Source = {
  places: Effect.map(folderSetting("GEMINI_CLI_HOME", "~"), (home) => [join(home, ".gemini", "tmp")]),
  sessionsAt: filesLike("*/chats/**/*.{json,jsonl}"),
  subAgentsOf: (file) => {
    const idStart = idStartOf(file)
    return idStart === undefined ? Effect.succeed([]) : filesLike(`${idStart}*/*.{json,jsonl}`)(dirname(file))
  },
}
