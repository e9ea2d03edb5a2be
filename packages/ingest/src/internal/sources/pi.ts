import { join } from "node:path"
import * as Effect from "effect/Effect"
import { folderSetting } from "../home.ts"
import { jsonLinesUnder } from "./files.ts"
import type { Source } from "./Source.ts"

/** A session is `sessions/<project>/<time>_<id>.jsonl`. */
export const pi: Source = {
  places: Effect.map(folderSetting("PI_CODING_AGENT_DIR", "~/.pi/agent"), (folder) => [join(folder, "sessions")]),
  sessionsAt: jsonLinesUnder,
}
