// An empty file is reported as skipped, which shows that it was found without needing a sample of its format.
import { join, relative } from "node:path"
import { expect, it, onTestFinished, vi } from "@effect/vitest"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Effect from "effect/Effect"
import { Ingest } from "forkleaf/ingest"
import { save } from "../../../test/e2e/sessions.ts"
import { tempDir } from "../../../test/support/sandbox.ts"
import { intoMemory, sync } from "./support.ts"

/** Makes the files in a new home, and gives those that `read` then took. */
const taken = (files: ReadonlyArray<string>, settings = (_home) => ({}), read = (_home) => sync(undefined)) => {
  const home = tempDir()
  for (const file of files) save(join(home, file), "")
  const provider = ConfigProvider.layer(ConfigProvider.fromEnvRecord({ HOME: home, ...settings(home) }))
  return read(home).pipe(
    Effect.map(({ skipped, failures }) => [...skipped, ...failures].map(({ path }) => relative(home, path)).sort()),
    Effect.provide([intoMemory(), provider]),
    Effect.runPromise,
  )
}

const inEditor = (user) => [
  `${user}/workspaceStorage/abc/chatSessions/a.jsonl`,
  `${user}/workspaceStorage/abc/chatSessions/b.json`,
  `${user}/globalStorage/emptyWindowChatSessions/a.jsonl`,
  `${user}/globalStorage/saoudrizwan.claude-dev/tasks/1/ui_messages.json`,
  `${user}/globalStorage/rooveterinaryinc.roo-cline/tasks/1/api_conversation_history.json`,
]

it("finds each app's sessions in its usual place, and nothing that lies beside them", async () => {
  const sessions = [
    ".gemini/tmp/shop/chats/session-1.jsonl",
    ".gemini/tmp/shop/chats/session-0.json",
    ".gemini/tmp/shop/chats/parent/child.jsonl",
    ".qwen/projects/-shop/chats/a.jsonl",
    ".qwen/projects/-shop/chats/archive/b.jsonl",
    ".qwen/projects/-shop/subagents/a/agent-1.jsonl",
    ".local/share/opencode/opencode.db",
    ".local/share/opencode/opencode-beta.db",
    ".local/share/kilo/kilo.db",
    ".copilot/session-state/a/events.jsonl",
    ".copilot/session-state/b.jsonl",
    ".cursor/projects/shop/agent-transcripts/a/a.jsonl",
    ".cursor/projects/shop/agent-transcripts/a/subagents/b.jsonl",
    ".cursor/projects/shop/agent-transcripts/c.jsonl",
    ".cursor/projects/shop/agent-transcripts/d.txt",
    ".pi/agent/sessions/--shop--/a.jsonl",
    ".cline/data/sessions/a/a.messages.json",
    ".cline/data/tasks/1/ui_messages.json",
    ...inEditor(".vscode-server/data/User"),
  ]
  const others = [
    ".gemini/tmp/shop/logs.json",
    ".gemini/tmp/shop/tool-outputs/a.json",
    ".qwen/projects/-shop/memory/a.jsonl",
    ".local/share/opencode/auth.json",
    ".local/share/opencode/snapshot/opencode.db",
    ".copilot/session-state/a/files/printed.jsonl",
    ".claude/projects/-shop/a/subagents/workflows/wf_1/journal.jsonl",
    ".cursor/projects/shop/agent-tools/a.jsonl",
    ".cursor/projects/shop/agent-transcripts/a.txt",
    ".cline/data/sessions/a/a.json",
    ".cline/data/tasks/1/api_conversation_history.json",
    ".vscode-server/data/User/workspaceStorage/abc/workspace.json",
    ".vscode-server/data/User/workspaceStorage/abc/GitHub.copilot-chat/transcripts/a.jsonl",
    ".vscode-server/data/User/globalStorage/another.extension/tasks/1/ui_messages.json",
  ]
  expect(await taken([...sessions, ...others])).toEqual(sessions.toSorted())
})

const editorsOn = {
  linux: ".config/Code/User",
  darwin: "Library/Application Support/Code - Insiders/User",
  win32: "AppData/Roaming/VSCodium/User",
}

it.each(Object.keys(editorsOn))("finds an editor's sessions where they are on %s", async (platform) => {
  const spy = vi.spyOn(process, "platform", "get").mockReturnValue(platform as NodeJS.Platform)
  onTestFinished(() => spy.mockRestore())
  expect(await taken(Object.values(editorsOn).flatMap(inEditor))).toEqual(inEditor(editorsOn[platform]).sort())
})

it.each([
  ["GEMINI_CLI_HOME", "moved/.gemini/tmp/shop/chats/a.jsonl"],
  ["QWEN_HOME", "moved/projects/-shop/chats/a.jsonl"],
  ["QWEN_RUNTIME_DIR", "moved/projects/-shop/chats/a.jsonl"],
  ["XDG_DATA_HOME", "moved/opencode/opencode.db"],
  ["OPENCODE_DB", "moved"],
  ["KILO_DB", "moved"],
  ["COPILOT_HOME", "moved/session-state/a/events.jsonl"],
  ["CURSOR_CONFIG_DIR", "moved/projects/shop/agent-transcripts/a.jsonl"],
  ["PI_CODING_AGENT_DIR", "moved/sessions/--shop--/a.jsonl"],
  ["PI_CODING_AGENT_SESSION_DIR", "moved/a.jsonl"],
  ["CURSOR_DATA_DIR", "moved/projects/shop/agent-transcripts/a.jsonl"],
  ["CLINE_DIR", "moved/data/sessions/a/a.messages.json"],
  ["CLINE_DATA_DIR", "moved/tasks/1/ui_messages.json"],
  ["CLINE_SESSION_DATA_DIR", "moved/a/a.messages.json"],
])("follows %s", async (variable, file) => {
  expect(await taken([file], (home) => ({ [variable]: join(home, "moved") }))).toEqual([file])
})

it.each([
  [".pi/agent", "sessionDir", "moved/a.jsonl"],
  [".qwen", "runtimeOutputDir", "moved/projects/-shop/chats/a.jsonl"],
  [".vscode-server/data/User", "roo-cline.customStoragePath", "moved/tasks/1/ui_messages.json"],
])("follows %s/settings.json", async (folder, key, file) => {
  const withSettings = (home) => {
    save(join(home, folder, "settings.json"), `{ // Mine\n  "${key}": "~/moved",\n}`)
    return sync(undefined)
  }
  expect(await taken([file], undefined, withSettings)).toEqual([file])
})

it("a hook that names Claude Code's file under a worktree's project finds it under the first one", async () => {
  const files = [".claude/projects/-shop/a.jsonl", ".claude/projects/-shop/a/subagents/agent-1.jsonl"]
  const hook = (home) => Ingest.use((ingest) => ingest.syncSession(join(home, ".claude/projects/-shop-fix/a.jsonl")))
  expect(await taken([...files, ".claude/projects/-shop/b.jsonl"], undefined, hook)).toEqual(files)
})

it.each([
  [".gemini/tmp/shop/chats/session-2026-01-02T03-04-76e85ce1.jsonl", ".gemini/tmp/shop/chats/76e85ce1-3ff2/a.jsonl"],
  [".qwen/projects/-shop/chats/76e85ce1.jsonl", ".qwen/projects/-shop/subagents/76e85ce1/agent-a.jsonl"],
])("a hook on %s takes its sub-agents, and no others", async (session, subAgent) => {
  const hook = (home) => Ingest.use((ingest) => ingest.syncSession(join(home, session)))
  const files = [session, subAgent, subAgent.replace("76e85ce1", "00000000")]
  expect(await taken(files, undefined, hook)).toEqual([session, subAgent].sort())
})
