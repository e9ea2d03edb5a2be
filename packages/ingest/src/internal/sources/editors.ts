import { join } from "node:path"
import type { ConfigError } from "effect/Config"
import * as Effect from "effect/Effect"
import { configHome, expandHome, folderSetting } from "../home.ts"

const applicationsFolder = Effect.suspend(() => {
  if (process.platform === "darwin") return expandHome("~/Library/Application Support")
  return process.platform === "win32" ? folderSetting("APPDATA", "~/AppData/Roaming") : configHome
})

const editors = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"]
/** What they install for a remote window, or in WSL. */
const servers = [".vscode-server", ".vscode-server-insiders", ".cursor-server", ".windsurf-server"]

/** The `User` folders of VS Code and the editors that are built on it. */
export const editorFolders: Effect.Effect<ReadonlyArray<string>, ConfigError> = Effect.gen(function* () {
  const applications = yield* applicationsFolder
  const local = editors.map((editor) => join(applications, editor, "User"))
  const remote = yield* Effect.forEach(servers, (server) => expandHome(`~/${server}/data/User`))
  return [...local, ...remote]
})
