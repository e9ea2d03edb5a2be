import { join } from "node:path"
import * as Effect from "effect/Effect"
import { expandHome, folderSetting } from "../home.ts"
import { filesLike } from "./files.ts"
import type { Source } from "./Source.ts"

/** The transcripts that the editor and the command both write. */
export const cursor: Source = {
  // CURSOR_CONFIG_DIR is not known to move the transcripts too, so the usual folder is always tried.
  places: Effect.map(
    Effect.all([expandHome("~/.cursor"), folderSetting("CURSOR_CONFIG_DIR", "~/.cursor")]),
    (folders) => folders.map((folder) => join(folder, "projects")),
  ),
  sessionsAt: filesLike("*/agent-transcripts/**/*.jsonl"),
}
