// Where each coding agent keeps its sessions.
import { readdirSync, statSync } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import type { ConfigError } from "effect/Config"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import { findSessions, readFile } from "forkleaf/transcripts"
import { dataHome, expandHome, folderSetting, setting } from "../home.ts"
import type { Input } from "../Input.ts"
import { editorFolders, filesLike, foldersInSettings, jsonLinesUnder } from "./files.ts"

/** An app that keeps conversations: where they are, what has changed there, and how to read them. */
export interface Source {
  /** The folders or files that `sync` looks at, on this system. They need not exist. */
  readonly places: Effect.Effect<ReadonlyArray<string>, ConfigError>
  /** The sessions at one place. Each has a stamp, by which `sync` sees that it changed, and a way to be read. */
  readonly sessionsAt: (place: string) => ReadonlyArray<Input>
  /** For a hook: the files of a session's sub-agents. It is asked about other apps' files too, and then finds none. */
  readonly subAgentsOf?: (sessionFile: string) => ReadonlyArray<Input>
  /** For a hook that names a file that does not exist: the other paths at which this app may have it. */
  readonly otherPathsOf?: (sessionFile: string) => ReadonlyArray<string>
}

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
const claudeCode: Source = {
  places: Effect.map(folderSetting("CLAUDE_CONFIG_DIR", "~/.claude"), (folder) => [join(folder, "projects")]),
  sessionsAt: jsonLinesUnder,
  subAgentsOf: (file) =>
    file.endsWith(".jsonl") ? jsonLinesUnder(join(file.replace(/\.jsonl$/, ""), "subagents")) : [],
  otherPathsOf: inOtherProjects,
}

/** A session is a rollout file, which Codex may later compress or move to its archive. */
const codex: Source = {
  places: Effect.map(folderSetting("CODEX_HOME", "~/.codex"), (folder) => [
    join(folder, "sessions"),
    join(folder, "archived_sessions"),
  ]),
  sessionsAt: jsonLinesUnder,
}

/** A session's file is named by its time and the first 8 characters of its id. */
const idStartOf = (file: string): string | undefined => /session-[\dT-]+-([\da-f]{8})\.jsonl?$/.exec(file)?.[1]

/** A session is `tmp/<project>/chats/session-….jsonl`, once `.json`, and its sub-agents are in `chats/<id>/`. */
const geminiCli: Source = {
  places: Effect.map(folderSetting("GEMINI_CLI_HOME", "~"), (home) => [join(home, ".gemini", "tmp")]),
  sessionsAt: filesLike("*/chats/**/*.{json,jsonl}"),
  subAgentsOf: (file) => {
    const idStart = idStartOf(file)
    return idStart === undefined ? [] : filesLike(`${idStart}*/*.{json,jsonl}`)(dirname(file))
  },
}

/** A session is `projects/<project>/chats/<id>.jsonl`, and its sub-agents are in `<project>/subagents/<id>/`. */
const qwenCode: Source = {
  places: Effect.gen(function* () {
    const home = yield* folderSetting("QWEN_HOME", "~/.qwen")
    const inSettings = yield* foldersInSettings(join(home, "settings.json"), "runtimeOutputDir")
    return [yield* folderSetting("QWEN_RUNTIME_DIR", home), ...inSettings].map((folder) => join(folder, "projects"))
  }),
  sessionsAt: filesLike("*/{chats,subagents}/**/*.jsonl"),
  subAgentsOf: (file) =>
    basename(dirname(file)) === "chats" ? jsonLinesUnder(join(file, "../../subagents", basename(file, ".jsonl"))) : [],
}

const sessionInput = (path: string, { sessionId, stamp }: { sessionId: string; stamp: string }): Input => ({
  name: `${path}#${sessionId}`,
  size: 0,
  isNamed: true,
  stamp,
  read: ({ onWarning }) => Stream.result(readFile(path, { sessionIds: [sessionId], onWarning })),
})

/**
 * The newest rows are in a log beside the database. Its stamp leaves out the `ctime`, since SQLite sets the log's
 * owner whenever root opens it, even to read.
 */
const stampOfLog = (database: string): string | undefined =>
  Result.try(() => statSync(`${database}-wal`)).pipe(
    Result.map(({ size, mtimeMs }) => `${size} ${mtimeMs}`),
    Result.getOrUndefined,
  )

/** While its stamp is the same, the database is not even opened. */
const databaseInput = (file: Input): Input => ({
  ...file,
  stamp: file.stamp && `${file.stamp} ${stampOfLog(file.name) ?? "no log"}`,
  parts: Effect.map(findSessions(file.name), (sessions) => sessions.map((each) => sessionInput(file.name, each))),
})

const databasesAt = filesLike("{opencode,kilo}.db", "{opencode,kilo}-*.db")

/** All sessions are in one SQLite database, or in one for each release channel, unless `variable` names another. */
const databasesOf = (app: string, variable: string): Source => ({
  places: Effect.gen(function* () {
    const folder = join(yield* dataHome, app)
    const chosen = yield* setting(variable)
    return [chosen === undefined ? folder : resolve(folder, yield* expandHome(chosen))]
  }),
  sessionsAt: (place) => databasesAt(place).map(databaseInput),
})

const opencode: Source = databasesOf("opencode", "OPENCODE_DB")

/** Today's Kilo Code is built on opencode. */
const kilo: Source = databasesOf("kilo", "KILO_DB")

/** A session is `session-state/<id>/events.jsonl`, once `<id>.jsonl`. Its sub-agents are in the same file. */
const copilotCli: Source = {
  places: Effect.map(folderSetting("COPILOT_HOME", "~/.copilot"), (folder) => [join(folder, "session-state")]),
  sessionsAt: filesLike("*/events.jsonl", "*.jsonl"),
}

/** The editor's own chats. The extension keeps each a second time, in `GitHub.copilot-chat/`, which is left alone. */
const copilotChat: Source = {
  places: editorFolders,
  sessionsAt: filesLike(
    "workspaceStorage/*/chatSessions/*.{json,jsonl}",
    "globalStorage/emptyWindowChatSessions/*.{json,jsonl}",
  ),
}

const transcriptsAt = filesLike("*/agent-transcripts/**/*.{jsonl,txt}")

/** A chat that is there in both forms is read from its JSON Lines, which say exactly what is speech. */
const withoutTextCopies = (inputs: ReadonlyArray<Input>): ReadonlyArray<Input> => {
  const names = new Set(inputs.map(({ name }) => basename(name)))
  return inputs.filter(({ name }) => !names.has(`${basename(name, ".txt")}.jsonl`))
}

/** The transcripts that the editor and the command both write. */
const cursor: Source = {
  // The variables move only the command's files, so the usual folder is always tried.
  places: Effect.map(
    Effect.all([
      expandHome("~/.cursor"),
      folderSetting("CURSOR_CONFIG_DIR", "~/.cursor"),
      folderSetting("CURSOR_DATA_DIR", "~/.cursor"),
    ]),
    (folders) => folders.map((folder) => join(folder, "projects")),
  ),
  sessionsAt: (place) => withoutTextCopies(transcriptsAt(place)),
}

/** A session is `sessions/<project>/<time>_<id>.jsonl`. Earlier sessions stay there when the folder is moved. */
const pi: Source = {
  places: Effect.gen(function* () {
    const home = yield* folderSetting("PI_CODING_AGENT_DIR", "~/.pi/agent")
    const usual = join(home, "sessions")
    const moved = yield* folderSetting("PI_CODING_AGENT_SESSION_DIR", usual)
    return [usual, moved, ...(yield* foldersInSettings(join(home, "settings.json"), "sessionDir"))]
  }),
  sessionsAt: jsonLinesUnder,
}

const dataFolder = Effect.flatMap(folderSetting("CLINE_DIR", "~/.cline"), (folder) =>
  folderSetting("CLINE_DATA_DIR", join(folder, "data")),
)

/** Today's Cline writes `sessions/<id>/<id>.messages.json`, with its sub-agents' files beside it. */
const cline: Source = {
  places: Effect.all([
    Effect.flatMap(dataFolder, (data) => folderSetting("CLINE_SESSION_DATA_DIR", join(data, "sessions"))),
  ]),
  sessionsAt: filesLike("*/*.messages.json"),
}

const extensions = "{saoudrizwan.claude-dev,rooveterinaryinc.roo-cline,kilocode.kilo-code}"
const taskFiles = "tasks/*/{ui_messages,api_conversation_history}.json"

/** Earlier versions of Cline, and Roo Code and Kilo Code, which grew from it, keep a folder for each task. */
const clineTasks: Source = {
  places: Effect.gen(function* () {
    const editors = yield* editorFolders
    const moved = yield* Effect.forEach(editors, (editor) =>
      foldersInSettings(join(editor, "settings.json"), "customStoragePath"),
    )
    return [yield* dataFolder, ...editors, ...moved.flat()]
  }),
  sessionsAt: filesLike(taskFiles, `globalStorage/${extensions}/${taskFiles}`),
}

/** Every app that `sync` knows. To add one, write its `Source` above and name it here. */
export const sources: ReadonlyArray<Source> = [
  claudeCode,
  codex,
  geminiCli,
  qwenCode,
  opencode,
  kilo,
  copilotCli,
  copilotChat,
  cursor,
  pi,
  cline,
  clineTasks,
]

/** The apps that `forkleaf setup` connects, by the `source` of their sessions. */
export const connectable: Readonly<Record<string, Source>> = {
  "claude-code": claudeCode,
  codex,
  "gemini-cli": geminiCli,
  "qwen-code": qwenCode,
  "copilot-cli": copilotCli,
  opencode,
}
