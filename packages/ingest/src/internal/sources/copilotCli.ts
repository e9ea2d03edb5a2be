import { join } from "node:path"
import * as Effect from "effect/Effect"
import { folderSetting } from "../home.ts"
import { filesLike } from "./files.ts"
import type { Source } from "./Source.ts"

/** A session is `session-state/<id>/events.jsonl`, once `<id>.jsonl`. Its sub-agents are in the same file. */
export const copilotCli: Source = {
  places: Effect.map(folderSetting("COPILOT_HOME", "~/.copilot"), (folder) => [join(folder, "session-state")]),
  sessionsAt: filesLike("*/events.jsonl", "*.jsonl"),
}
