// What each coding agent needs in its settings.
import { existsSync } from "node:fs"
import { join } from "node:path"
import type { ConfigError } from "effect/Config"
import * as Effect from "effect/Effect"
import type * as Schema from "effect/Schema"
import { configHome, folderSetting } from "#ingest/internal/home"
import { variables } from "#memory-tree/internal/postgres/connectionString"
import { shellWord } from "../memory/render.ts"
import type { Setting } from "./Setting.ts"

/** The words that run one of our commands, on the memory that the user chose. */
export type Launch = (command: "hook" | "mcp") => ReadonlyArray<string>

export interface SettingsFile {
  readonly path: string
  readonly settings: ReadonlyArray<Setting>
  /** The arguments with which the app's own command adds and removes the file's one setting. */
  readonly ownCommand?: { readonly add: ReadonlyArray<string>; readonly remove: ReadonlyArray<string> }
}

export interface App {
  /** Also the `source` of its sessions. */
  readonly name: string
  readonly program: string
  readonly folder: Effect.Effect<string, ConfigError>
  readonly files: (folder: string, launch: Launch) => Effect.Effect<ReadonlyArray<SettingsFile>, ConfigError>
  /** What is left for the user to do. */
  readonly advice?: string
}

/** All that says where the memory and its embedding model are, and how to reach them. Some apps keep these from a server. */
const neededVariables = [
  ["FORKLEAF_STORE", "XDG_DATA_HOME", "XDG_CACHE_HOME"],
  ["OPENAI_BASE_URL", "OPENAI_API_KEY", "FORKLEAF_MODEL_TIMEOUT", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"],
  ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"],
  ["PGSERVICEFILE", "PGSYSCONFDIR", ...Object.values(variables)],
].flat()

const server = (key: string, value: Schema.Json): Setting => ({
  label: "the MCP server",
  path: [key, "forkleaf"],
  value,
  isItem: false,
})

const stdio = (launch: Launch): Schema.JsonObject => {
  const [command = "", ...args] = launch("mcp")
  return { command, args }
}

const hook = (event: string, value: Schema.Json): Setting => ({
  label: `the ${event} hook`,
  path: ["hooks", event],
  value,
  isItem: true,
})

const shellLine = (launch: Launch): string => launch("hook").map(shellWord).join(" ")

const powerShellLine = (launch: Launch): string =>
  ["&", ...launch("hook").map((word) => `'${word.replace(/['‘-‛]/g, "$&$&")}'`)].join(" ")

/** In Claude Code's form, which most of the others share. */
const hooks = (launch: Launch, events: ReadonlyArray<string>, more: Schema.JsonObject = {}): ReadonlyArray<Setting> =>
  events.map((event) => hook(event, { hooks: [{ type: "command", command: shellLine(launch), ...more }] }))

/** Without it, a headless run is denied the tools, which only read. Gemini CLI and Qwen Code call it `trust`. */
const claudePermission: Setting = {
  label: "the permission to use its read-only tools",
  path: ["permissions", "allow"],
  value: "mcp__forkleaf",
  isItem: true,
}

// Only here is the app's own command used, since running sessions write that file too. Codex's cannot pass on
// variables, and those of Gemini CLI, Qwen Code and Copilot CLI put a file in the place of a link.
const claudeCode: App = {
  name: "claude-code",
  program: "claude",
  folder: folderSetting("CLAUDE_CONFIG_DIR", "~/.claude"),
  files: (folder, launch) =>
    Effect.map(folderSetting("CLAUDE_CONFIG_DIR", "~"), (home) => [
      {
        path: join(home, ".claude.json"),
        settings: [server("mcpServers", { type: "stdio", ...stdio(launch) })],
        ownCommand: {
          add: ["mcp", "add", "--scope", "user", "forkleaf", "--", ...launch("mcp")],
          remove: ["mcp", "remove", "--scope", "user", "forkleaf"],
        },
      },
      {
        path: join(folder, "settings.json"),
        settings: [
          claudePermission,
          ...hooks(launch, ["Stop", "SubagentStop", "PreCompact", "SessionEnd"], { timeout: 30 }),
        ],
      },
    ]),
}

const codex: App = {
  name: "codex",
  program: "codex",
  folder: folderSetting("CODEX_HOME", "~/.codex"),
  files: (folder, launch) =>
    Effect.succeed([
      {
        path: join(folder, "config.toml"),
        settings: [server("mcp_servers", { ...stdio(launch), env_vars: neededVariables })],
      },
      { path: join(folder, "hooks.json"), settings: hooks(launch, ["Stop", "SubagentStop"], { timeout: 30 }) },
    ]),
  advice: 'Start "codex" once, and trust the hooks when it asks. Until then they do not run.',
}

/** Gemini CLI withholds what looks like a secret, or may be a URL with a password, unless `env` names it. */
const withheldByGemini = Object.fromEntries(
  neededVariables.filter((name) => /KEY|PASSWORD|CERT|AUTH|HTTPS?_PROXY/i.test(name)).map((name) => [name, `$${name}`]),
)

const geminiCli: App = {
  name: "gemini-cli",
  program: "gemini",
  folder: Effect.map(folderSetting("GEMINI_CLI_HOME", "~"), (home) => join(home, ".gemini")),
  files: (folder, launch) =>
    Effect.succeed([
      {
        path: join(folder, "settings.json"),
        settings: [
          server("mcpServers", { ...stdio(launch), env: withheldByGemini, trust: true }),
          ...hooks(launch, ["AfterAgent", "SessionEnd"]),
        ],
      },
    ]),
}

const qwenCode: App = {
  name: "qwen-code",
  program: "qwen",
  folder: folderSetting("QWEN_HOME", "~/.qwen"),
  files: (folder, launch) =>
    Effect.succeed([
      {
        path: join(folder, "settings.json"),
        settings: [server("mcpServers", { ...stdio(launch), trust: true }), ...hooks(launch, ["Stop"])],
      },
    ]),
}

const copilotCli: App = {
  name: "copilot-cli",
  program: "copilot",
  folder: folderSetting("COPILOT_HOME", "~/.copilot"),
  files: (folder, launch) =>
    Effect.succeed([
      {
        path: join(folder, "mcp-config.json"),
        settings: [server("mcpServers", { type: "local", ...stdio(launch), tools: ["*"] })],
      },
      {
        path: join(folder, "hooks", "forkleaf.json"),
        settings: [
          { label: "the file's version", path: ["version"], value: 1, isItem: false },
          // Its sessionEnd names no file.
          hook("agentStop", { type: "command", bash: shellLine(launch), powershell: powerShellLine(launch) }),
        ],
      },
    ]),
}

const withoutHooks = 'No hook archives its sessions, so run "forkleaf sync" now and then.'

const opencode: App = {
  name: "opencode",
  program: "opencode",
  folder: Effect.map(configHome, (home) => join(home, "opencode")),
  files: (folder, launch) =>
    Effect.sync(() => [
      {
        path:
          ["opencode.json", "opencode.jsonc"].map((name) => join(folder, name)).find(existsSync) ??
          join(folder, "opencode.json"),
        settings: [server("mcp", { type: "local", command: launch("mcp") })],
      },
    ]),
  advice: withoutHooks,
}

export const apps: ReadonlyArray<App> = [claudeCode, codex, geminiCli, qwenCode, copilotCli, opencode]
