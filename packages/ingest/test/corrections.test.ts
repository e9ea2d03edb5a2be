import { cpSync, readFileSync, rmSync, statSync } from "node:fs"
import { hostname } from "node:os"
import { join } from "node:path"
import { gunzipSync } from "node:zlib"
import { expect, it } from "@effect/vitest"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Ingest, preview } from "forkleaf/ingest"
import { MemoryTree } from "forkleaf/memory-tree"
import { claudeSession, ranCommand, save } from "../../../test/e2e/sessions.ts"
import { tempDir } from "../../../test/support/sandbox.ts"
import { archive, intoMemory, said, stored, sync } from "./support.ts"

const claudeFile = (home, name) => join(home, ".claude/projects/-shop", name)
const hook = (path) => Ingest.use((ingest) => ingest.syncSession(path))

/** Stores what an earlier reader made of a session. Each text is given with its minute, as `claudeSession` counts them. */
const storedEarlier = (sessionId, texts: Record<number, string>) => {
  const turns = Object.entries(texts).map(([minute, content]) => ({
    role: Number(minute) % 2 === 0 ? "user" : "assistant",
    content,
    timestamp: DateTime.makeUnsafe(Date.UTC(2025, 2, 4, 10, Number(minute))),
  }))
  return archive([{ sessionId, turns, source: "claude-code" }])
}

const bookmarkAsRelease01 = (path) => {
  const { size, mtimeMs, ctimeMs, ino } = statSync(path)
  const bookmarks = new Map([[`sync:${hostname()}:${path}`, `${size} ${mtimeMs} ${ctimeMs} ${ino}`]])
  return MemoryTree.use((memory) => memory.setBookmarks(bookmarks))
}

const test = (name, body) => it.effect(name, () => Effect.gen(() => body(tempDir())).pipe(Effect.provide(intoMemory())))

for (const [how, read] of [
  ["sync", (home) => sync(home)],
  ["archive", (home) => Effect.tap(archive([claudeFile(home, "a.jsonl")]), () => sync(home))],
  ["a hook", (home) => hook(claudeFile(home, "a.jsonl"))],
] as const) {
  test(`${how} reads a file of release 0.1 once more, and its text takes the old text's place`, function* (home) {
    yield* bookmarkAsRelease01(save(claudeFile(home, "a.jsonl"), claudeSession("a", ["heron", "egret", "ibis"])))
    yield* storedEarlier("a", { 0: "<wrapped>heron</wrapped>", 2: "ibis" })
    expect(yield* read(home)).toMatchObject({ statuses: { updated: 1 } })
    expect(yield* said).toEqual({ a: ["heron", "egret", "ibis"] })
    expect(yield* sync(home)).toMatchObject({ changedFiles: 0, unchangedFiles: 1 })
  })
}

test("the first sync also corrects what was stored with no bookmark, and gives it its footprint", function* (home) {
  save(claudeFile(home, "a.jsonl"), claudeSession("a", ["heron", ...ranCommand("make nest")]))
  yield* storedEarlier("a", { 0: "<wrapped>heron</wrapped>" })
  yield* sync(home)
  expect(yield* stored).toMatchObject([{ turns: [{ content: "heron" }], footprint: { commands: ["make nest"] } }])
})

test("a stored turn whose record is no dialog goes, and a session whose file has gone stays", function* (home) {
  const summary = "A summary that the app wrote"
  save(claudeFile(home, "a.jsonl"), claudeSession("a", [summary, "egret"]).replace("{", '{"isCompactSummary":true,'))
  yield* storedEarlier("a", { 0: summary, 1: "egret" })
  yield* storedEarlier("gone", { 0: "<wrapped>heron</wrapped>" })
  yield* sync(home)
  expect(yield* said).toEqual({ a: ["egret"], gone: ["<wrapped>heron</wrapped>"] })
})

test("no start of a file takes anything away, even where records share a time", function* (home) {
  const whole = claudeSession("a", ["heron", "Let me look.", ...ranCommand("ls").toReversed(), "ibis", "crane"])
  const more = claudeSession("a", ["", "An egret."]).split("\n")[1].replace('"u1"', '"more"').replace('"u0"', '"u1"')
  const exit = claudeSession("a", ["<command-name>/exit</command-name>"], { timestamp: "2025-04-01T00:00:00.000Z" })
  const lines = whole
    .replaceAll(/T10:0[345]/g, "T10:03")
    .trim()
    .split("\n")
    .toSpliced(2, 0, more)
  yield* archive([save(join(home, "whole.jsonl"), lines.join("\n"))])
  const before = yield* said
  expect(before.a).toEqual(["heron", "Let me look.\n\nAn egret.", "ibis", "crane"])
  for (const count of lines.keys()) {
    for (const ending of ["", exit.replace('"u0"', '"exit"')]) {
      save(claudeFile(home, "a.jsonl"), [...lines.slice(0, count + 1), ending].join("\n"))
      yield* sync(home)
      expect(yield* said).toEqual(before)
    }
  }
})

test("a log with no times is corrected by its lines, and a new reply takes nothing away", function* (home) {
  const history = (...lines) => ["# aider chat started at 2026-03-02 09:15:00", ...lines].join("\n\n")
  const path = join(home, ".aider.chat.history.md")
  const [{ sessionId }] = yield* Stream.runCollect(preview(save(path, history("#### heron", "egret"))))
  const turns = ["heron", "egret\n\n> Tokens: 4k sent", "crane", "stork"].map((content, at) => ({
    role: at % 2 === 0 ? "user" : "assistant",
    content,
  }))
  yield* archive([{ sessionId, turns }])
  yield* archive([save(path, history("#### heron", "egret", "#### ibis", "owl", "#### crane", "stork"))])
  yield* archive([save(path, history("#### heron", "egret", "#### ibis", "owl", "#### crane", "a stork"))])
  expect(yield* said).toEqual({ [sessionId]: ["heron", "egret", "ibis", "owl", "crane", "stork", "a stork"] })
})

test("a chat with no id is one session before, during and after its first reply", function* (home) {
  const chat = (...texts) =>
    save(
      join(home, "chat.json"),
      JSON.stringify(texts.map((content, at) => ({ role: at ? "assistant" : "user", content }))),
    )
  for (const texts of [["heron"], ["heron", "An"], ["heron", "An egret"], ["heron"]]) yield* archive([chat(...texts)])
  expect(Object.values(yield* said)).toEqual([["heron", "An egret"]])
  yield* archive([chat("heron", "An ibis")])
  expect(Object.values(yield* said)).toEqual([
    ["heron", "An egret"],
    ["heron", "An ibis"],
  ])
})

test("turns from before and after the file's period stay", function* (home) {
  save(claudeFile(home, "a.jsonl"), claudeSession("a", ["heron"]))
  yield* storedEarlier("a", { [-2]: "before" })
  yield* storedEarlier("a", { 0: "<wrapped>heron</wrapped>", 4: "after" })
  yield* sync(home)
  expect(yield* said).toEqual({ a: ["before", "heron", "after"] })
})

test("of two files that hold one session, neither removes the other's turns", function* (home) {
  save(claudeFile(home, "a.jsonl"), claudeSession("a", ["heron", "egret"]))
  save(claudeFile(home, "b.jsonl"), claudeSession("a", ["heron", "ibis", "crane"]))
  yield* sync(home)
  expect(yield* said).toEqual({ a: ["heron", "egret", "ibis", "crane"] })
})

test("after the first sync, no file removes a turn", function* (home) {
  const path = save(claudeFile(home, "a.jsonl"), claudeSession("a", ["heron"]))
  yield* sync(home)
  rmSync(path)
  save(claudeFile(home, "b.jsonl"), claudeSession("a", ["egret"]))
  yield* sync(home)
  yield* hook(save(claudeFile(home, "c.jsonl"), claudeSession("a", ["ibis"])))
  // This makes the next sync read every file again.
  yield* MemoryTree.use((memory) => Effect.andThen(memory.forget("other"), memory.unforget("other")))
  expect(yield* sync(home)).toMatchObject({ changedFiles: 2 })
  expect(yield* said).toEqual({ a: ["heron", "egret", "ibis"] })
})

const [planner, builder] = ["a", "b"].map((letter) => `${letter.repeat(8)}-0000-4000-8000-000000000000`)

/** A session begun from a plan, an hour after it was made. Only its first prompt has the planner's id. */
const builderSession = claudeSession(builder, ["Implement the following plan:\n\nBuild a nest", "Built"])
  .replace("{", '{"planContent":"Build a nest",')
  .replaceAll("T10:", "T11:")
  .replace(builder, planner)

test("turns that were stored under another session's id move to their own", function* (home) {
  save(claudeFile(home, `${planner}.jsonl`), claudeSession(planner, ["heron", "egret"]))
  save(claudeFile(home, `${builder}.jsonl`), builderSession)
  yield* storedEarlier(planner, { 0: "heron", 1: "egret", 60: "Build a nest", 61: "Built" })
  yield* sync(home)
  expect(yield* said).toEqual({ [planner]: ["heron", "egret"], [builder]: ["Build a nest", "Built"] })
})

test("they stay forgotten if they were forgotten under that id", function* (home) {
  save(claudeFile(home, `${builder}.jsonl`), builderSession)
  yield* MemoryTree.use((memory) => memory.forget(planner))
  yield* sync(home)
  expect(Object.values(yield* said).flat()).toEqual([])
})

test("a fork that outlives its parent's file holds just the turns that the stored parent lacks", function* (home) {
  const token = `ghp_${"aB3".repeat(12)}`
  const parentFile = save(claudeFile(home, "parent.jsonl"), claudeSession("parent", [token, "egret"]))
  yield* sync(home)
  rmSync(parentFile)
  const texts = [token, "egret", "ibis", "crane", "stork"]
  const copied = claudeSession("fork", texts, { forkedFrom: { sessionId: "parent" } })
    .split("\n")
    .slice(0, 4)
  save(claudeFile(home, "fork.jsonl"), [...copied, ...claudeSession("fork", texts).split("\n").slice(4)].join("\n"))
  yield* sync(home)
  expect(yield* said).toEqual({ parent: ["[REDACTED token]", "egret"], fork: ["ibis", "crane", "stork"] })
})

test("a fork keeps its stored copy of a parent that the memory lacks, once the parent's file turns up", function* (home) {
  const texts = ["heron", "egret", "ibis"]
  const copied = claudeSession("fork", texts.slice(0, 2), { forkedFrom: { sessionId: "parent" } })
  const fork = save(claudeFile(home, "fork.jsonl"), copied + claudeSession("fork", texts).split("\n")[2])
  yield* archive([fork])
  save(claudeFile(home, "parent.jsonl"), claudeSession("parent", texts.slice(0, 2)))
  yield* archive([fork])
  expect(yield* said).toEqual({ fork: texts })
})

test("a fork that ends in a copy of a queued prompt holds nothing of its own", function* (home) {
  const forkedFrom = { sessionId: "parent" }
  const attachment = { type: "queued_command", prompt: "ibis", commandMode: "prompt" }
  const queued = { type: "attachment", sessionId: "fork", uuid: "q", parentUuid: "u1", attachment, forkedFrom }
  save(claudeFile(home, "parent.jsonl"), claudeSession("parent", ["heron", "egret", "ibis"]))
  save(
    claudeFile(home, "fork.jsonl"),
    claudeSession("fork", ["heron", "egret"], { forkedFrom }) + JSON.stringify(queued),
  )
  yield* sync(home)
  expect(yield* said).toEqual({ parent: ["heron", "egret", "ibis"] })
})

// Release 0.1 filled this memory from the two folders beside it, and from one more session, whose file has gone.
it.effect("one sync puts a real memory of release 0.1 right", () => {
  const home = tempDir()
  const fixture = (name) => new URL(`fixtures/release-0.1/${name}`, import.meta.url)
  for (const app of ["claude", "codex"]) cpSync(fixture(app), join(home, `.${app}`), { recursive: true })
  const path = save(join(home, "memory.db"), gunzipSync(readFileSync(fixture("memory.db.gz"))))
  return Effect.gen(function* () {
    expect(Object.values(yield* said).flat()).toHaveLength(10)
    yield* sync(home)
    expect(Object.values(yield* said)).toEqual([
      ["Why is the night ferry listed twice?", "It crosses midnight."],
      ["List it under its day of departure.", "It is listed once now."],
      ["How many berths are there?", "<thinking>Count them.</thinking>Forty."],
    ])
    expect((yield* stored)[0]?.footprint).toMatchObject({ commands: ["make timetable"] })
    expect(yield* MemoryTree.use((memory) => memory.check)).toMatchObject({ sessions: 3, tombstones: 0, problems: [] })
  }).pipe(Effect.provide(intoMemory(undefined, MemoryTree.layerSqlite({ path }))))
})
