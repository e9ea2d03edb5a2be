import { mkdirSync, renameSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Archivist } from "forkleaf/archivist"
import { Ingest } from "forkleaf/ingest"
import { MemoryTree } from "forkleaf/memory-tree"
import { claudeSession, ranCommand, save, turnsLine } from "../../../test/e2e/sessions.ts"
import { tempDir } from "../../../test/support/sandbox.ts"
import { archive, git, intoMemory, repositoryAt, said, sessionIn, stored, sync } from "./support.ts"

const test = (name, body) =>
  it.live(name, () =>
    MemoryTree.use((memory) => Effect.gen(() => body(tempDir(), memory))).pipe(Effect.provide(intoMemory())),
  )

const ids = Effect.map(said, (all) => Object.keys(all).sort())
const hook = (path) => Ingest.use((ingest) => ingest.syncSession(path))

test("every way in leaves out an excluded folder or project, until the rule is taken back", function* (home, memory) {
  repositoryAt(join(home, "clone"), "git@example.com:me/taxes.git")
  yield* memory.exclude(join(home, "diary"))
  yield* memory.exclude("https://example.com/me/taxes")

  const hooked = sessionIn(home, "a", "diary/2025")
  const cloned = sessionIn(home, "b", "clone")
  sessionIn(home, "c", "diary-app")
  expect(yield* hook(hooked)).toMatchObject({ excluded: 1 })
  expect(yield* sync(home, { keepFootprint: false })).toMatchObject({ excluded: 1, statuses: { added: 1 } })
  expect(yield* archive([hooked, cloned], { project: "other" })).toMatchObject({ excluded: 2 })
  const turns = [{ role: "user", content: "heron" }]
  const given = Archivist.use((it) => it.archiveToTree("d", turns, { project: "https://example.com/me/taxes" }))
  expect(yield* given).toMatchObject({ status: "excluded" })
  expect(yield* ids).toEqual(["c"])

  yield* memory.unexclude(join(home, "diary"))
  yield* sync(home)
  expect(yield* ids).toEqual(["a", "c"])
})

for (const rule of ["folder", "name"]) {
  test(`a project excluded by its ${rule} stays out in a worktree, renamed and moved`, function* (home, memory) {
    const diary = repositoryAt(join(home, "diary"), "https://example.com/me/diary")
    git(diary, "worktree", "add", "-q", "../elsewhere")
    yield* memory.exclude(rule === "folder" ? diary : "diary")
    sessionIn(home, "a", "elsewhere")
    yield* sync(home)

    git(diary, "worktree", "remove", "../elsewhere")
    git(diary, "remote", "set-url", "origin", "https://example.com/me/journal")
    renameSync(diary, join(home, "journal"))
    repositoryAt(join(home, "shop"))
    for (const folder of ["elsewhere", "journal", "shop"]) sessionIn(home, folder, folder)
    yield* sync(home)
    expect(yield* ids).toEqual(["shop"])
  })
}

test("a folder within a repository stays out in its other worktrees too", function* (home, memory) {
  git(repositoryAt(join(home, "shop")), "worktree", "add", "-q", "../fix")
  yield* memory.exclude(join(home, "shop/wages"))
  for (const folder of ["wages", "src"]) sessionIn(home, folder, `fix/${folder}`)
  yield* sync(home)
  expect(yield* ids).toEqual(["src"])
})

test("a session that enters an excluded project grows no further", function* (home, memory) {
  mkdirSync(join(repositoryAt(join(home, "diary")), "src"))
  yield* memory.exclude("diary")
  const path = sessionIn(home, "a", "shop")
  yield* sync(home)
  const there = claudeSession("a", ["heron", "egret"], { cwd: join(home, "diary/src") }).split("\n")[1]
  save(path, claudeSession("a", ["heron"], { cwd: join(home, "shop") }) + there)
  expect(yield* sync(home)).toMatchObject({ excluded: 1 })
  expect(yield* said).toEqual({ a: ["heron"] })
})

for (const order of ["before", "after"]) {
  test(`a sub-agent that comes ${order} its excluded session stays out, wherever it worked`, function* (home, memory) {
    yield* memory.exclude(join(home, "diary"))
    const helper = claudeSession("a", ["egret"], { isSidechain: true, agentId: "x", cwd: join(home, "scratch") })
    const files = [save(join(home, "a/subagents/agent-x.jsonl"), helper), sessionIn(home, "a", "diary")]
    for (const file of order === "before" ? files : files.toReversed()) yield* archive([file])
    expect(yield* ids).toEqual([])
  })
}

test("a forgotten chat with no id stays out under any name and at any length, and no other does", function* (home, memory) {
  const chat = (name, ...texts) => {
    const messages = texts.map((content, at) => ({ role: at % 2 === 0 ? "user" : "assistant", content }))
    return archive([save(join(home, name), JSON.stringify(messages))])
  }
  yield* chat("chat.json", "heron", "egret", "ibis", "crane")
  yield* memory.forget((yield* ids)[0])
  yield* chat("chat.json", "heron")
  yield* chat("shorter.json", "heron", "egret", "ibis")
  yield* chat("longer.json", "heron", "egret", "ibis", "cranes", "stork")
  yield* chat("other.json", "heron", "egret", "owl")
  expect(Object.values(yield* said).flat()).toEqual(["heron", "egret", "owl"])
})

test("leaving footprints out holds for every writer and in a restored copy, until it is undone", function* (home, memory) {
  const commands = Effect.map(stored, (all) => all.flatMap(({ footprint }) => footprint?.commands ?? []))
  yield* sync(home, { keepFootprint: false })
  const path = save(join(home, ".claude/projects/-x/a.jsonl"), claudeSession("a", ["heron", ...ranCommand("make")]))
  yield* hook(path)
  expect(yield* commands).toEqual([])

  const restore = Effect.andThen(archive([...(yield* stored), path], { keepFootprint: true }), commands)
  expect(yield* MemoryTree.inNamespace("copy")(restore)).toEqual([])
  yield* memory.keepFootprints(true)
  yield* sync(home)
  expect(yield* commands).toEqual(["make"])
})

test("an Archivist alone restores tombstones, exclusions and redactions", function* (home, memory) {
  yield* memory.exclude(join(home, "diary"))
  yield* memory.redact("heron")
  yield* memory.forget("b")
  for (const [id, folder] of [
    ["a", "diary"],
    ["b", "shop"],
    ["c", "shop"],
  ])
    sessionIn(home, id, folder)
  const lines = yield* stored
  expect(JSON.stringify(lines)).not.toContain("heron")
  const restored = Archivist.use((it) => Effect.forEach(lines, (line) => it.archiveConversation(line))).pipe(
    Effect.andThen(sync(home)),
    Effect.andThen(said),
  )
  expect(yield* MemoryTree.inNamespace("copy")(restored)).toEqual({ b: [], c: ["[REDACTED secret]"] })
})

test("another program's own `rules` and `places` cost no words", function* (home) {
  yield* archive([save(join(home, "in.jsonl"), turnsLine("a", ["heron"], { rules: "Be brief", places: ["Lille"] }))])
  expect(yield* said).toEqual({ a: ["heron"] })
})
