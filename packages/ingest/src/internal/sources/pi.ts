import { join } from "node:path"
import * as Effect from "effect/Effect"
import { folderSetting } from "../home.ts"
import { jsonLinesUnder } from "./files.ts"
import { foldersInSettings } from "./settings.ts"
import type { Source } from "./Source.ts"

/** A session is `sessions/<project>/<time>_<id>.jsonl`. Earlier sessions stay there when the folder is moved. */
export const pi: Source = {
  places: Effect.gen(function* () {
    const home = yield* folderSetting("PI_CODING_AGENT_DIR", "~/.pi/agent")
    const usual = join(home, "sessions")
    const moved = yield* folderSetting("PI_CODING_AGENT_SESSION_DIR", usual)
    return [usual, moved, ...(yield* foldersInSettings(join(home, "settings.json"), "sessionDir"))]
  }),
  sessionsAt: jsonLinesUnder,
}
