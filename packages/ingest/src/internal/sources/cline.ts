import { join } from "node:path"
import * as Effect from "effect/Effect"
import { folderSetting } from "../home.ts"
import { editorFolders } from "./editors.ts"
import { filesLike } from "./files.ts"
import { foldersInSettings } from "./settings.ts"
import type { Source } from "./Source.ts"

const dataFolder = Effect.flatMap(folderSetting("CLINE_DIR", "~/.cline"), (folder) =>
  folderSetting("CLINE_DATA_DIR", join(folder, "data")),
)

/** Today's Cline writes `sessions/<id>/<id>.messages.json`, with its sub-agents' files beside it. */
export const cline: Source = {
  places: Effect.all([
    Effect.flatMap(dataFolder, (data) => folderSetting("CLINE_SESSION_DATA_DIR", join(data, "sessions"))),
  ]),
  sessionsAt: filesLike("*/*.messages.json"),
}

const extensions = "{saoudrizwan.claude-dev,rooveterinaryinc.roo-cline,kilocode.kilo-code}"
const taskFiles = "tasks/*/{ui_messages,api_conversation_history}.json"

/** Earlier versions of Cline, and Roo Code and Kilo Code, which grew from it, keep a folder for each task. */
export const clineTasks: Source = {
  places: Effect.gen(function* () {
    const editors = yield* editorFolders
    const moved = yield* Effect.forEach(editors, (editor) =>
      foldersInSettings(join(editor, "settings.json"), "customStoragePath"),
    )
    return [yield* dataFolder, ...editors, ...moved.flat()]
  }),
  sessionsAt: filesLike(taskFiles, `globalStorage/${extensions}/${taskFiles}`),
}
