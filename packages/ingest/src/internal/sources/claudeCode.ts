import { readdirSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { folderSetting } from "../home.ts"
import { jsonLinesUnder } from "./files.ts"
import type { Source } from "./Source.ts"

/** Once a session has entered a worktree, hooks name a file in that project's folder. It is still in the first one's. */
const inOtherProjects = (file: string): ReadonlyArray<string> => {
  const [, projects, inProject] = /^(.*[/\\]projects)[/\\][^/\\]+[/\\](.+)$/s.exec(file) ?? []
  if (projects === undefined || inProject === undefined) return []
  const names = Result.getOrElse(
    Result.try(() => readdirSync(projects)),
    () => [],
  )
  return names.map((name) => join(projects, name, inProject))
}

/** A session is `projects/<project>/<id>.jsonl`, and its sub-agents are in `<id>/subagents/` beside it. */
export const claudeCode: Source = {
  places: Effect.map(folderSetting("CLAUDE_CONFIG_DIR", "~/.claude"), (folder) => [join(folder, "projects")]),
  sessionsAt: jsonLinesUnder,
  subAgentsOf: (file) =>
    file.endsWith(".jsonl") ? jsonLinesUnder(join(file.replace(/\.jsonl$/, ""), "subagents")) : Effect.succeed([]),
  otherPathsOf: inOtherProjects,
}
