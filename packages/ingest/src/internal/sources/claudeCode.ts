import { join } from "node:path"
import * as Effect from "effect/Effect"
import { folderSetting } from "../home.ts"
import { jsonLinesUnder, type Source } from "./Source.ts"

/** A session is `projects/<project>/<id>.jsonl`, and its sub-agents are in `<id>/subagents/` beside it. */
export const claudeCode: Source = {
  places: Effect.map(folderSetting("CLAUDE_CONFIG_DIR", "~/.claude"), (folder) => [join(folder, "projects")]),
  sessionsAt: jsonLinesUnder,
  subAgentPlaces: (file) => (file.endsWith(".jsonl") ? [join(file.replace(/\.jsonl$/, ""), "subagents")] : []),
}
