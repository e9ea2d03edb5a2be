import { execFileSync } from "node:child_process"
import { readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { Archivist, RecordingSink, SinkError } from "forkleaf/archivist"
import { GitError, GitRunner } from "forkleaf/git-layer"
import { FileReader, Ingest, Ledger, preview } from "forkleaf/ingest"
import { MemoryTree } from "forkleaf/memory-tree"
import { readFile } from "forkleaf/transcripts"
import { claudeSession, codexSession, save, turnsLine } from "../../../test/e2e/sessions.ts"
import { root, tempDir } from "../../../test/support/sandbox.ts"
import { archive, intoMemory, said, sync } from "./support.ts"

const claudeFile = (home, name) => join(home, ".claude/projects/-shop", name)
const bytesOf = (text) => ({ name: "upload", bytes: Stream.succeed(Buffer.from(text)) })

it.effect("archives paths, bytes and conversations in one run, and tells of its progress", () =>
  Effect.gen(function* () {
    const folder = tempDir()
    const { size } = statSync(save(join(folder, "a.jsonl"), `${claudeSession("a", ["heron"])}{ cut\n\n`))
    const events: Array<unknown> = []
    const inputs = [
      folder,
      bytesOf(turnsLine("b", ["egret"])),
      { sessionId: "c", turns: [{ role: "user", content: "ibis" }] },
    ]
    const report = yield* archive(inputs, { onEvent: (event) => Effect.sync(() => events.push(event)) })
    expect(report).toMatchObject({ statuses: { added: 3 }, skipped: [], failures: [] })
    expect(yield* said).toEqual({ a: ["heron"], b: ["egret"], c: ["ibis"] })
    expect(events).toEqual([
      { _tag: "Started", inputs: 3, bytes: size },
      { _tag: "Warning", message: expect.stringContaining("a.jsonl") },
      { _tag: "Stored", inputs: 3, bytes: size, conversations: 3 },
    ])
  }).pipe(Effect.provide(intoMemory())),
)

it.effect("stores nothing if one id would mix up several conversations", () =>
  Effect.gen(function* () {
    const two = bytesOf(turnsLine("a", ["heron"]) + turnsLine("b", ["egret"]))
    expect(yield* Effect.flip(archive([two], { sessionId: "one" }))).toMatchObject({
      reason: { _tag: "SeveralConversations" },
    })
    expect(yield* said).toEqual({})
  }).pipe(Effect.provide(intoMemory())),
)

it.effect("takes its folders from the ConfigProvider, unless it is given a home", () =>
  Effect.gen(function* () {
    const [home, otherHome] = [tempDir(), tempDir()]
    save(join(home, "moved/sessions/a.jsonl"), codexSession("a", "heron"))
    save(join(otherHome, ".codex/sessions/b.jsonl"), codexSession("b", "egret"))
    const settings = Effect.provide(
      ConfigProvider.layer(ConfigProvider.fromEnvRecord({ HOME: home, CODEX_HOME: "~/moved" })),
    )
    yield* settings(sync(otherHome))
    expect(yield* said).toEqual({ b: ["egret"] })
    yield* settings(sync(undefined))
    expect(yield* said).toEqual({ a: ["heron"], b: ["egret"] })
  }).pipe(Effect.provide(intoMemory())),
)

it.effect("keeps sessions and bookmarks in the caller's namespace", () =>
  Effect.gen(function* () {
    const home = tempDir()
    save(claudeFile(home, "a.jsonl"), claudeSession("a", ["heron"]))
    for (const tenant of ["ann", "bob"]) {
      expect(yield* MemoryTree.inNamespace(tenant)(sync(home))).toMatchObject({ statuses: { added: 1 } })
    }
    expect(yield* said).toEqual({})
  }).pipe(Effect.provide(intoMemory())),
)

it.effect("sets no bookmark when the sink fails, so the next sync stores the file", () => {
  const sink = RecordingSink.layer({ script: [new SinkError({ kind: "Full", message: "No room." })] })
  const layer = Ingest.layer.pipe(
    Layer.provide([Archivist.layer, Ledger.layerMemory, GitRunner.layer]),
    Layer.provide(sink),
  )
  return Effect.gen(function* () {
    const home = tempDir()
    save(claudeFile(home, "a.jsonl"), claudeSession("a", ["heron"]))
    expect(yield* Effect.flip(sync(home))).toMatchObject({ _tag: "SinkError", kind: "Full" })
    expect(yield* sync(home)).toMatchObject({ statuses: { added: 1 } })
    expect(yield* sync(home)).toMatchObject({ changedFiles: 0, unchangedFiles: 1 })
  }).pipe(Effect.provide(layer))
})

it.effect("stores no session under a guessed project when git gives no answer", () => {
  const run = (op, { args, cwd }) =>
    Effect.fail(new GitError({ op, args, cwd, reason: { _tag: "TimedOut", afterMillis: 1 } }))
  return Effect.gen(function* () {
    const home = tempDir()
    save(claudeFile(home, "a.jsonl"), claudeSession("a", ["heron"], { cwd: home }))
    save(claudeFile(home, "b.jsonl"), claudeSession("b", ["egret"]))
    expect(yield* sync(home)).toMatchObject({ failures: [{ error: { _tag: "GitError", op: "resolve project" } }] })
    expect(yield* said).toEqual({ b: ["egret"] })
    expect(yield* sync(home)).toMatchObject({ changedFiles: 1, unchangedFiles: 1 })
  }).pipe(Effect.provide(intoMemory(Layer.succeed(GitRunner, { run } as never))))
})

it.effect("tells its FileReader of every file before it reads one", () => {
  const announced: Array<string> = []
  const open = (files) => Effect.sync(() => (announced.push(...files.map(({ path }) => path)), readFile))
  return Effect.gen(function* () {
    const home = tempDir()
    const paths = ["a", "b"].map((id) => save(claudeFile(home, `${id}.jsonl`), claudeSession(id, ["heron"])))
    yield* sync(home)
    expect(announced).toEqual(paths)
  }).pipe(Effect.provide(intoMemory(Layer.succeed(FileReader, { open }))))
})

const litanyFixture = (name) => join(root, "packages/git-layer/test/fixtures/litany", name)
const request = JSON.stringify({ model: "m", messages: [{ role: "user", content: "A logged request" }] })

it.effect("stores the agents of a litany workspace, and none of the requests that it logged", () =>
  Effect.gen(function* () {
    const folder = tempDir()
    execFileSync("git", ["clone", "-q", "--mirror", litanyFixture("workspace.bundle"), join(folder, "ws/repo.git")])
    save(join(folder, "ws/steps/agent/001/request.json"), request)
    save(join(folder, "ws-notes/chat.jsonl"), turnsLine("beside", ["heron"]))
    expect(yield* archive([folder])).toMatchObject({ skipped: [], failures: [] })

    const { beside, ...agents } = yield* said
    expect(beside).toEqual(["heron"])
    expect(JSON.stringify(agents)).not.toContain("A logged request")
    const dialogs = Object.values(agents).map((turns) => turns.map((text) => text.trim()).filter(Boolean))
    const expected = JSON.parse(readFileSync(litanyFixture("workspace.json"), "utf8"))
    for (const agent of expected) expect(dialogs).toContainEqual(agent.said.map(([, text]) => text))
  }).pipe(Effect.provide(intoMemory())),
)

it.effect("reads the files beside a repo.git that is not litany's", () =>
  Effect.gen(function* () {
    const folder = tempDir()
    execFileSync("git", ["init", "-q", "--bare", join(folder, "repo.git")])
    save(join(folder, "chat.jsonl"), turnsLine("beside", ["heron"]))
    expect(yield* archive([folder])).toMatchObject({ statuses: { added: 1 }, failures: [] })
  }).pipe(Effect.provide(intoMemory())),
)

it.effect.prop(
  "any JSON value gives a result or a typed error, never a defect",
  [Schema.Json],
  ([value]) =>
    Effect.gen(function* () {
      const home = tempDir()
      const file = save(claudeFile(home, "a.jsonl"), claudeSession("a", ["heron"]))
      // Any text is a path, and this test must read nothing outside its own folder.
      const confine = (given) => {
        if (typeof given === "string") return `${home}/${given.replaceAll("..", "")}`
        return Array.isArray(given) ? given.map(confine) : given
      }
      const path = confine(value)
      const names = [
        "redact",
        "keepFootprint",
        "onEvent",
        "format",
        "project",
        "sessionId",
        "memoryPath",
        "findProjects",
      ]
      const options = [value, ...names.map((name) => ({ [name]: value }))]
      const inputs = [path, { name: value, bytes: Stream.succeed(value) }, { sessionId: value, turns: [value] }]
      const ingest = yield* Ingest
      const calls = [
        ingest.archive(path),
        ingest.syncSession(path),
        ingest.sync({ home: path }),
        ingest.sync(value),
        ...inputs.flatMap((input) => [ingest.archive([input]), Stream.runDrain(preview(input))]),
        ...options.flatMap((one) => [
          ingest.archive([file], one),
          ingest.syncSession(file, one),
          ingest.sync(one),
          Stream.runDrain(preview(file, one)),
        ]),
        ...["bookmarks", "setBookmarks", "storedSession"].map((name) => Ledger.use((ledger) => ledger[name](value))),
      ]
      const tags = ["IngestError", "TranscriptError", "SinkError", "StoreError"]
      const settings = ConfigProvider.layer(ConfigProvider.fromEnvRecord({ HOME: home }))
      for (const call of calls) {
        yield* Effect.provide(call, settings).pipe(
          Effect.catch((error) => Effect.sync(() => expect(tags).toContain(error._tag))),
        )
      }
    }).pipe(Effect.provide(intoMemory())),
  { arbitrary: { runs: 40 } },
)
