import { join } from "node:path"
import * as Effect from "effect/Effect"
import { folderSetting } from "../home.ts"
import { jsonLinesUnder } from "./files.ts"
import type { Source } from "./Source.ts"

/** A session is a rollout file, which Codex may later compress or move to its archive. */
export const codex: Source = {
  places: Effect.map(folderSetting("CODEX_HOME", "~/.codex"), (folder) => [
    join(folder, "sessions"),
    join(folder, "archived_sessions"),
  ]),
  sessionsAt: jsonLinesUnder,
}
