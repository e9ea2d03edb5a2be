import { basename, dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { folderSetting } from "../home.ts"
import { filesLike, jsonLinesUnder } from "./files.ts"
import { foldersInSettings } from "./settings.ts"
import type { Source } from "./Source.ts"

/** A session is `projects/<project>/chats/<id>.jsonl`, and its sub-agents are in `<project>/subagents/<id>/`. */
export const qwenCode: Source = {
  places: Effect.gen(function* () {
    const home = yield* folderSetting("QWEN_HOME", "~/.qwen")
    const inSettings = yield* foldersInSettings(join(home, "settings.json"), "runtimeOutputDir")
    return [yield* folderSetting("QWEN_RUNTIME_DIR", home), ...inSettings].map((folder) => join(folder, "projects"))
  }),
  sessionsAt: filesLike("*/{chats,subagents}/**/*.jsonl"),
  subAgentsOf: (file) =>
    basename(dirname(file)) === "chats"
      ? jsonLinesUnder(join(file, "../../subagents", basename(file, ".jsonl")))
      : Effect.succeed([]),
}
