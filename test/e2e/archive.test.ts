import { execFileSync } from "node:child_process"
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { EpisodicStore } from "forkleaf/archivist"
import { describe, expect, it } from "vitest"
import { slow } from "../support/effort.ts"
import { bin, dataDir, root, sandbox } from "../support/sandbox.ts"

const fixture = (path: string) => join(root, "packages/transcripts/test/fixtures", path)
const chat = fixture("openai-chat/tool-calls.json")
const line = (sessionId: string, content: string, more = {}) =>
  `${JSON.stringify({ sessionId, turns: [{ role: "user", content }], ...more })}\n`
const parseLines = (text: string) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((each) => JSON.parse(each))

it.skipIf(dataDir === undefined)(
  "finds what people typed in real sessions, and nothing that a tool printed",
  async () => {
    const { json } = sandbox()
    const folder = join(dataDir ?? "", "transcripts/claude-code")
    const hits = async (query: string) => (await json(["search", query])).hits
    expect(await json(["archive", folder])).toMatchObject({ added: 14, updated: 1, skipped: 0, failed: 0 })

    for (const typed of ["shenanigans", "HALP", "geese"]) expect(await hits(typed), typed).not.toEqual([])
    const file = readFileSync(join(folder, "queued-prompt.jsonl"), "utf8")
    for (const printed of ["Provisioner", "westcentralus"]) {
      expect(file.includes(printed), printed).toBe(true)
      expect(await hits(printed), printed).toEqual([])
    }
    expect(await json(["archive", folder])).toMatchObject({ added: 0, updated: 0, unchanged: 15 })
  },
)

it("sums up a folder: one bad file stops nothing, and strangers are only skipped", async () => {
  const { forkleaf, home } = sandbox()
  const folder = join(home, "in")
  mkdirSync(folder)
  writeFileSync(join(folder, "a-cut.json"), readFileSync(chat).subarray(0, 300))
  writeFileSync(join(folder, "b.txt"), "notes")
  writeFileSync(join(folder, "c.jsonl"), line("s", `key ghp_${"a1B2".repeat(9)}`))
  cpSync(chat, join(folder, "d.json"))
  cpSync(fixture("packed/rollback.jsonl.zst"), join(folder, "e.jsonl.zst"))
  symlinkSync(folder, join(folder, "loop"))
  const args = ["archive", "in", "--store", "in/memory.db"]

  const first = await forkleaf(args)
  expect(first.stdout.split("\n")).toEqual([
    "3 conversations: 3 added",
    expect.stringMatching(/^Dropped 2 tool calls, 2 tool results, /),
    "Redacted 1 secret",
    "Skipped 1 file",
    "  in/b.txt: it is not JSON",
    "Failed to read 1 file",
    "",
  ])
  expect([first.code, first.stderr]).toEqual([
    1,
    expect.stringMatching(/^forkleaf: in\/a-cut.json is damaged[^\n]*\n$/),
  ])

  // The store is in the folder by now.
  expect(JSON.parse((await forkleaf([...args, "--json"])).stdout)).toMatchObject({
    unchanged: 3,
    skipped: 1,
    failed: 1,
    failures: [{ path: "in/a-cut.json", error: { _tag: "TranscriptError" } }],
  })
})

it("gives the same memory from an export, tombstones included", slow, async () => {
  const { forkleaf, json } = sandbox()
  await json(["archive", fixture("claude-code"), fixture("chatgpt"), fixture("turns"), chat])
  await json(["forget", "dye-1"])
  const exported = (await forkleaf(["export"])).stdout
  expect(await json(["archive", "-", "--store", "copy.db"], { stdin: exported })).toMatchObject({ forgotten: 1 })
  expect((await forkleaf(["export", "--store", "copy.db"])).stdout).toBe(exported)
  expect(await json(["archive", "-"], { stdin: "" })).toMatchObject({ added: 0, failed: 0 })
})

it("does not let a tombstone remove words", async () => {
  const { forkleaf, json } = sandbox()
  await json(["archive", "-"], { stdin: line("s", "quince") })
  const { code, stderr } = await forkleaf(["archive", "-"], { stdin: '{"sessionId":"s","turns":[],"forgotten":true}' })
  expect([code, stderr]).toEqual([0, expect.stringContaining("s was forgotten where this was exported")])
  expect((await json(["search", "quince"])).hits).toHaveLength(1)
})

it("obeys --session, --project and --no-redact", async () => {
  const { forkleaf, json } = sandbox()
  const secret = `ghp_${"a1B2".repeat(9)}`
  const flags = ["--session", "mine", "--project", "p", "--no-redact"]
  await json(["archive", "-", ...flags], { stdin: line("s", secret, { project: "q" }) })
  expect(parseLines((await forkleaf(["export"])).stdout)).toMatchObject([
    { sessionId: "mine", project: "p", turns: [{ content: secret }] },
  ])
})

it("takes a session's project from its repository, and archives an agent there", slow, async () => {
  const { forkleaf, json, home, env } = sandbox()
  const git = (...args: Array<string>) =>
    execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.com", ...args], { cwd: home, env })
  git("init", "-q", "repo")
  git("-C", "repo", "commit", "-q", "--allow-empty", "-m", "Start")
  git("-C", "repo", "remote", "add", "origin", "git@example.com:team/orchard.git")
  const record = { type: "user", sessionId: "s", cwd: join(home, "repo/gone"), message: { content: "Hi" } }
  await json(["archive", "-"], { stdin: JSON.stringify(record) })

  const { id } = await json(["start", "--repo", "repo", "--goal", "Prune", "--name", "pruner"])
  await json(["append", "pruner", "--repo", "repo"], { stdin: "Begin with the pears" })
  expect(await json(["archive", "--agent", "pruner", "--repo", "repo"])).toMatchObject({ added: 1 })
  const project = "https://example.com/team/orchard"
  expect(parseLines((await forkleaf(["export"])).stdout)).toMatchObject([
    { sessionId: "s", project },
    { sessionId: id, project },
  ])
})

it("archives a per-turn store's folder", async () => {
  const { json, home } = sandbox()
  const recordTurns = EpisodicStore.use((store) =>
    Effect.forEach(["user", "tool"], (role) => store.recordTurn({ sessionId: "a/b", role, content: `${role}words` })),
  )
  await Effect.runPromise(Effect.provide(recordTurns, EpisodicStore.layer({ root: join(home, "turns") })))
  expect(await json(["archive", "turns"])).toMatchObject({ added: 1, skipped: 0 })
  expect((await json(["search", "userwords"])).hits).toMatchObject([{ sessionId: "a/b" }])
  expect((await json(["search", "toolwords"])).hits).toEqual([])
})

it("gives the same result when there is enough to read on a second thread", slow, async () => {
  const { startNode, forkleaf, home } = sandbox()
  cpSync(fixture("."), join(home, "in"), { recursive: true })
  writeFileSync(join(home, "in/cut.json"), readFileSync(chat).subarray(0, 300))
  // As an installed command is started.
  symlinkSync(bin, join(home, "forkleaf"))
  const run = async (store: string) => {
    const outcome = await startNode([join(home, "forkleaf"), "archive", "in", "--json", "--store", store]).done
    const exported = parseLines((await forkleaf(["export", "--store", store])).stdout)
    return { outcome, conversations: exported.map(({ timestamp: _, ...conversation }) => conversation) }
  }
  writeFileSync(join(home, "in/blank.jsonl"), "\n")
  const alone = await run("alone.db")
  writeFileSync(join(home, "in/blank.jsonl"), Buffer.alloc(20_000_000, "\n"))
  expect(await run("threads.db")).toEqual(alone)
  expect(alone.conversations.length).toBeGreaterThan(40)
})

describe("bad input gives one message, and harms nothing", () => {
  it.each([
    [["absent.json"], 1, "TranscriptError", "there is no such file"],
    [["notes.txt"], 1, "TranscriptError", "it is not JSON"],
    [[chat, "--format", "codex"], 1, "TranscriptError", "not in the codex format"],
    [["memory.db"], 1, "TranscriptError", "it is the memory itself"],
    [[chat, "--store", "notes.txt"], 1, "StoreError", "is not a forkleaf memory"],
    [[chat, "--store", "notes.txt/memory.db"], 1, "StoreError", "Cannot open the memory"],
    [["--agent", "nobody"], 1, expect.any(String), "repository"],
    [[], 2, "UsageError", "Give files"],
    [[chat, "--agent", "a"], 2, "UsageError", "Give files"],
    [[chat, "--format", "yaml"], 2, "UsageError", "yaml"],
    [[fixture("turns/verbatim.jsonl"), "--session", "one"], 2, "UsageError", "--session names one conversation"],
  ])("archive %j", async (args, code, _tag, words) => {
    const { forkleaf, home } = sandbox()
    const env = { FORKLEAF_STORE: join(home, "memory.db") }
    writeFileSync(join(home, "notes.txt"), "These notes are not JSON, nor a database.\n".repeat(50))
    await forkleaf(["archive", "-"], { env, stdin: line("s", "quince") })
    const state = () => ["memory.db", "notes.txt"].map((name) => readFileSync(join(home, name), "hex"))
    const before = state()

    const asText = await forkleaf(["archive", ...args], { env })
    expect(asText).toEqual({ code, stdout: "", stderr: expect.stringMatching(/^forkleaf: [^\n]*\n$/) })
    const asJson = await forkleaf(["archive", ...args, "--json"], { env })
    expect(JSON.parse(asJson.stdout)).toEqual({ error: { _tag, message: expect.stringContaining(words) } })
    expect(state()).toEqual(before)
  })

  it("needs no git", async () => {
    const { json } = sandbox()
    expect(await json(["archive", fixture("codex")], { env: { PATH: "" } })).toMatchObject({ added: 5, failed: 0 })
  })
})
