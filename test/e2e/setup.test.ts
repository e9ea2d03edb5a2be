import { execFileSync } from "node:child_process"
import {
  appendFileSync,
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { join } from "node:path"
import { parse as parseToml } from "smol-toml"
import { expect, it } from "vitest"
import { variables } from "#memory-tree/internal/postgres/connectionString"
import { slow } from "../support/effort.ts"
import { bin, pathWithOnly, sandbox } from "../support/sandbox.ts"
import { save } from "./sessions.ts"

const everyApp = ["claude-code", "codex", "gemini-cli", "qwen-code", "copilot-cli", "opencode"]

/** A home with these files, and a PATH with only git and `forkleaf`. */
const machine = (files: Record<string, string> = {}, more: Record<string, string> = {}) => {
  const box = sandbox()
  const PATH = pathWithOnly("git")
  const at = (path: string) => join(box.home, path)
  const install = (name: string, script: string) =>
    writeFileSync(join(PATH, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  install("forkleaf", `exec "${process.execPath}" "${bin}" "$@"`)
  for (const [path, text] of Object.entries(files)) save(at(path), text)
  const env = { ...box.env, PATH, ...more }
  const read = (path: string) => readFileSync(at(path), "utf8")
  return {
    at,
    install,
    read,
    env,
    home: box.home,
    run: (...args: Array<string>) => box.forkleaf(args, { env }),
    json: (...args: Array<string>) => box.json(args, { env }),
    /** Every file and folder but forkleaf's own. */
    settings: () =>
      readdirSync(box.home, { recursive: true, encoding: "utf8" })
        .filter((path) => !path.startsWith(".local"))
        .toSorted()
        .map((path) => [path, statSync(at(path)).isFile() && read(path)]),
  }
}

const session = (sessionId: string, content: string) =>
  JSON.stringify({
    type: "user",
    uuid: "u",
    parentUuid: null,
    sessionId,
    timestamp: "2025-03-31T10:00:00Z",
    message: { role: "user", content },
  })

const ownHook = { hooks: [{ type: "command", command: "say done" }] }

it("connects the apps that it finds, syncs, changes nothing the second time, and gives every byte back", async () => {
  const { at, read, run, json, settings, install } = machine({
    ".claude/settings.json": JSON.stringify({ permissions: { allow: [] }, hooks: { Stop: [ownHook] } }),
    ".claude/projects/shop/one.jsonl": session("one", "Water the fern."),
    ".codex/config.toml": 'model = "m" # mine\n',
    "dotfiles/gemini.json": '\ufeff{\r\n\t"theme": "dark" // mine\r\n}\r\n',
    ".config/opencode/opencode.jsonc": "{\n  // mine\n}\n",
  })
  mkdirSync(at(".gemini"))
  symlinkSync(at("dotfiles/gemini.json"), at(".gemini/settings.json"))
  chmodSync(at("dotfiles/gemini.json"), 0o640)
  install("copilot", "exit 9")
  const found = everyApp.filter((app) => app !== "qwen-code")
  const before = settings()

  const dry = await run("setup", "--dry-run")
  expect(dry.stdout).toMatch(/stores your conversations[^]*\.codex\/hooks\.json: add the Stop hook/)
  expect([settings(), readdirSync(at("")).includes(".local")]).toEqual([before, false])
  const check = await run("setup", "--check", "--json")
  expect([check.code, JSON.parse(check.stdout).apps[0]]).toMatchObject([
    1,
    { connected: false, lastSession: null, waiting: 1 },
  ])

  expect(await json("setup")).toMatchObject({ added: 1, apps: found.map((app) => ({ app, changed: true })) })
  expect(JSON.parse(read(".claude/settings.json")).hooks.Stop).toMatchObject([
    ownHook,
    { hooks: [{ command: "forkleaf hook" }] },
  ])
  expect(read("dotfiles/gemini.json")).toMatch(/^\ufeff\{\r\n\t"theme": "dark", \/\/ mine\r\n\t"mcpServers"/)
  expect([
    lstatSync(at(".gemini/settings.json")).isSymbolicLink(),
    statSync(at("dotfiles/gemini.json")).mode & 0o777,
  ]).toEqual([true, 0o640])
  const { apps } = await json("setup", "--check")
  expect(apps).toMatchObject(found.map((app) => ({ app, connected: true, waiting: 0 })))
  expect(apps[0].lastSession).toBe("2025-03-31T10:00:00.000Z")

  const connected = settings()
  expect((await json("setup")).apps).toMatchObject(found.map(() => ({ changed: false })))
  expect((await json("setup", "--undo", "--dry-run")).apps).toMatchObject(found.map(() => ({ changed: true })))
  expect(settings()).toEqual(connected)
  await json("setup", "--undo")
  expect(settings()).toEqual(before)
  expect((await json("search", "fern")).hits).toHaveLength(1)
})

it("counts a session as waiting only if it has gained turns", slow, async () => {
  const file = ".claude/projects/shop/one.jsonl"
  const { at, json } = machine({ [file]: session("one", "Fern") })
  const waitingAfter = async (record: object) => {
    appendFileSync(at(file), `\n${JSON.stringify({ sessionId: "one", parentUuid: "u", ...record })}`)
    return (await json("setup", "--check")).apps[0].waiting
  }
  await json("setup")
  expect(await waitingAfter({ type: "system", uuid: "s" })).toBe(0)
  expect(
    await waitingAfter({
      type: "assistant",
      uuid: "a",
      message: { role: "assistant", content: [{ type: "text", text: "Yes" }] },
    }),
  ).toBe(1)
})

it("leaves an app whole if one of its files cannot be edited, and goes on with the others", async () => {
  const { at, run, settings } = machine({ ".codex/hooks.json": '{ "hooks": ', ".qwen/other": "", ".gemini/other": "" })
  writeFileSync(at(".qwen/settings.json"), Buffer.from("\ufeff{}", "utf16le"))
  const before = settings()
  mkdirSync(at(".copilot"))
  symlinkSync(at("nowhere"), at(".copilot/mcp-config.json"))
  const { code, stdout, stderr } = await run("setup", "--json")
  expect([code, JSON.parse(stdout).apps.map(({ changed, error }) => error?._tag ?? changed)]).toEqual([
    1,
    ["SetupError", true, "SetupError", "SetupError"],
  ])
  expect(stderr).toMatch(/hooks\.json was left as it is\. It does not parse[^]*not UTF-8[^]*mcp-config\.json/)
  writeFileSync(at("nowhere"), "")
  expect(settings().filter(([path]) => !/gemini\/settings|copilot|nowhere/.test(`${path}`))).toEqual(before)
})

it("has Claude Code's own command add and remove the server, and changes nothing if that fails", slow, async () => {
  const { run, json, read, install, settings } = machine()
  install("claude", "echo locked >&2; exit 1")
  expect(await run("setup")).toMatchObject({ code: 1, stderr: expect.stringContaining("locked") })
  expect([settings(), await json("setup", "--undo")]).toEqual([[], { apps: [] }])

  install(
    "claude",
    `echo "$*" >> ~/calls; [ $2 = add ] && s='"forkleaf":{}'; echo "{\\"mcpServers\\":{$s}}" > ~/.claude.json`,
  )
  for (const flags of [[], [], ["--undo"]]) await json("setup", ...flags)
  expect(read("calls")).toBe("mcp add --scope user forkleaf -- forkleaf mcp\nmcp remove --scope user forkleaf\n")
})

it("writes hooks that reach the chosen memory, from any folder and with no forkleaf on the PATH", slow, async () => {
  const { at, env, json, read, settings } = machine({ "s.jsonl": session("s", "Fern") })
  env.PATH = pathWithOnly("git")
  const memory = ["--store", "it's $(my) memory.db", "--namespace", "-a b"]
  await json("setup", "Qwen")
  expect((await json("setup", "qwen", ...memory)).apps).toMatchObject([{ app: "qwen-code", changed: true }])
  const { hooks, mcpServers } = JSON.parse(read(".qwen/settings.json"))
  expect([hooks.Stop.length, mcpServers.forkleaf.command]).toEqual([1, process.execPath])
  execFileSync("/bin/sh", ["-c", hooks.Stop[0].hooks[0].command], {
    env,
    cwd: "/",
    input: JSON.stringify({ transcript_path: at("s.jsonl") }),
  })
  expect((await json("search", "fern", ...memory)).hits).toHaveLength(1)
  await json("setup", "--check")
  await json("setup", "--undo")
  expect(settings().map(([path]) => path)).not.toContain(".qwen")
})

it(
  "follows the variables that move an app's settings, and passes on every variable that a search reads",
  slow,
  async () => {
    const moved = {
      CLAUDE_CONFIG_DIR: "~/a",
      CODEX_HOME: "~/b",
      GEMINI_CLI_HOME: "~/c",
      QWEN_HOME: "~/d",
      COPILOT_HOME: "~/e",
    }
    const { at, json, read } = machine({}, moved)
    await json("setup", ...everyApp)
    expect([readdirSync(at("")), readdirSync(at("a"))]).toEqual([
      [".config", ".local", "a", "b", "c", "d", "e"],
      [".claude.json", "settings.json"],
    ])
    const needed = [...Object.values(variables), "FORKLEAF_STORE", "OPENAI_API_KEY", "HTTPS_PROXY", "SSL_CERT_FILE"]
    expect(parseToml(read("b/config.toml"))).toMatchObject({
      mcp_servers: { forkleaf: { env_vars: expect.arrayContaining(needed) } },
    })
    const withheld = needed.filter((name) => /KEY|PASSWORD|TOKEN|CERT|AUTH|PROXY/i.test(name))
    expect(JSON.parse(read("c/.gemini/settings.json")).mcpServers.forkleaf.env).toMatchObject(
      Object.fromEntries(withheld.map((name) => [name, `$${name}`])),
    )
  },
)

it("refuses bad usage, and a memory that cannot be opened, before it changes anything", slow, async () => {
  const { run, settings, home } = machine({ ".codex/config.toml": "", "notes.txt": "These are no database." })
  const before = settings()
  const runs = [
    ["emacs"],
    ["--check", "--undo"],
    ["--store", `host=${home}/none port=1 password=plum`],
    ["--store", "notes.txt"],
  ]
  const ended = await Promise.all(runs.map((args) => run("setup", ...args)))
  expect([ended.map(({ code }) => code), settings()]).toEqual([[2, 2, 2, 1], before])
  expect(JSON.stringify(ended)).not.toContain("plum")
})
