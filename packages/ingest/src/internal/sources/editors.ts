import { join } from "node:path"
import type { ConfigError } from "effect/Config"
import * as Effect from "effect/Effect"
import { configHome, expandHome, folderSetting } from "../home.ts"

const applicationsFolder = Effect.suspend(() => {
  if (process.platform === "darwin") return expandHome("~/Library/Application Support")
  return process.platform === "win32" ? folderSetting("APPDATA", "~/AppData/Roaming") : configHome
})

const editors = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"]

/** The `User` folders of VS Code and the editors that are built on it. The last is that of a remote window or WSL. */
export const editorFolders: Effect.Effect<ReadonlyArray<string>, ConfigError> = Effect.gen(function* () {
  const applications = yield* applicationsFolder
  const local = editors.map((editor) => join(applications, editor, "User"))
  return [...local, yield* expandHome("~/.vscode-server/data/User")]
})
