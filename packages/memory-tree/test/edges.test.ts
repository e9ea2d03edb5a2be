// What plain JavaScript can pass, and what a faulty summariser leaves in the log.
import { join } from "node:path"
import { inspect } from "node:util"
import { expect, it } from "@effect/vitest"
import * as LanguageModel from "effect/ai/LanguageModel"
import * as Arbitrary from "effect/Arbitrary"
import * as Cause from "effect/Cause"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { TreeLeafSink } from "forkleaf/archivist"
import { MemoryTree, readTimeBound, Summariser, SummariserError } from "forkleaf/memory-tree"
import {
  layerMemoryToolkit,
  layerMemoryToolkitPerCall,
  layerModelSummariser,
  MemoryToolkit,
} from "forkleaf/memory-tree/ai"
import { layerEmbedder, layerHashingModel, layerLocalModel } from "forkleaf/memory-tree/embeddings"
import { layerPostgres } from "forkleaf/memory-tree/postgres"
import { expectDoneOrRefused } from "../../../test/support/anyArguments.ts"
import { atLeast } from "../../../test/support/effort.ts"
import { tempDir } from "../../../test/support/sandbox.ts"
import { embed, testModel } from "./suite/embedding.ts"
import { archive, archiveMany, at, chat, exported, found, problems, using } from "./suite/support.ts"

const inMemory = using({ layer: MemoryTree.layerMemory, tamper: () => {} })
const timestamp = at("2025-03-01")
const leaf = { chunkId: "c", sessionId: "s", tokenCount: 1, timestamp, turns: chat("Plums") }
const invalid = { _tag: "StoreError", reason: { _tag: "InvalidInput" } }

const model = Layer.effect(
  LanguageModel.LanguageModel,
  LanguageModel.make({
    generateText: () => Effect.succeed([{ type: "text", text: "A summary" }]),
    streamText: () => Stream.empty,
  }),
)
const sealByModel = (options) =>
  MemoryTree.use((memory) => memory.seal({ force: true })).pipe(
    Effect.provide(Layer.provide(layerModelSummariser(options), model)),
  )
const searchByTool = (handlers) =>
  Effect.gen(function* () {
    const results = yield* (yield* MemoryToolkit).handle("search", { query: "plums" })
    return (yield* Stream.runCollect(results))[0]!.result
  }).pipe(Effect.provide(handlers))

/** A well-formed argument may name nothing. */
const expectAnswer = (call: (...args: Array<any>) => any, ...args: Array<unknown>) =>
  expectDoneOrRefused(
    Effect.suspend(() => call(...args)),
    "NodeNotFound",
    "ProjectNotFound",
    "CannotResume",
  )

const json = Arbitrary.schema(Schema.Json)
const optionNames = {
  search: ["limit", "project", "since", "until", "excludeSession", "source", "exact", "words", "passageLength"],
  read: ["from", "to", "offset", "maxTokens"],
  others: [
    "force",
    "rebuild",
    "file",
    "commit",
    "grep",
    "digest",
    "timeZone",
    "long",
    "subject",
    "authorTime",
    "files",
    "line",
    "dryRun",
    "footprint",
    "replaces",
    "sessionId",
    "parentSessionId",
    "chunkId",
    "timestamp",
    "turns",
    "title",
    "source",
  ],
}

it.effect.prop(
  "any JSON, as any argument of any method, gives a result or InvalidInput",
  [json, json],
  ([first, second]) =>
    Effect.gen(function* () {
      const memory = yield* MemoryTree
      const { appendLeaf } = yield* TreeLeafSink
      for (const method of [...Object.values(memory).filter((member) => typeof member === "function"), appendLeaf]) {
        yield* appendLeaf("", leaf)
        yield* expectAnswer(method, first, second)
        yield* expectAnswer(method, [[first, second]])
        yield* expectAnswer(method, "", { ...leaf, turns: [{ role: "user", content: first, timestamp: second }] })
        for (const name of Object.values(optionNames).flat()) {
          yield* expectAnswer(method, { sessionId: "t", [name]: first })
          yield* expectAnswer(method, method === memory.search ? "plums" : "s", { ...leaf, [name]: first })
        }
        yield* memory.unforget("s")
      }
      yield* expectAnswer(() => MemoryTree.inNamespace(first as never)(found("plums")))
      for (const name of ["model", "pooling", "queryPrefix", "threads", "only", "onProgress"]) {
        yield* expectAnswer(memory.embed, { [name]: first })
      }
      yield* expectAnswer(readTimeBound, "since", first, second)
      yield* expectAnswer(readTimeBound, first, "May", "utc")
      expect(yield* problems).toEqual([])
    }).pipe(inMemory, testModel().use),
  { arbitrary: { runs: atLeast(3) } },
)

it.effect.prop(
  "any JSON, as the options of any Layer, gives a result or InvalidInput",
  [json],
  ([value]: [any]) =>
    Effect.gen(function* () {
      const open = (layer) => (options) => Effect.provide(found("plums"), layer(options), { local: true })
      // No text is tried as a place, since it could name someone's file or server.
      const place = typeof value === "string" ? [value] : value
      yield* expectAnswer(open(MemoryTree.layerSqlite), { path: place })
      yield* expectAnswer(open(layerPostgres), { url: place })
      const names = ["namespace", "autoSeal", "project", "maxTokens", "name", "timeout", "retries", "maxPromptTokens"]
      for (const options of [value, ...names.map((name) => ({ name: "m", [name]: value }))]) {
        yield* expectAnswer(open(MemoryTree.layerMemory), options)
        yield* expectAnswer(() => searchByTool(layerMemoryToolkit(options)))
        yield* archive(JSON.stringify([options]), chat("Plums"))
        yield* expectAnswer(sealByModel, options)
        yield* expectAnswer(() => Effect.provide(embed(), Layer.provide(layerEmbedder(options), layerHashingModel())))
      }
      yield* expectAnswer(() => Effect.provide(Effect.void, layerHashingModel({ synonyms: value })))
      yield* expectAnswer(() => Effect.provide(Effect.void, layerLocalModel({ model: [value] as never })))
      yield* expectAnswer(() => searchByTool(layerMemoryToolkitPerCall(value)))
    }).pipe(inMemory),
  { arbitrary: { runs: atLeast(10) } },
)

it.effect.prop(
  "an argument of the wrong type is refused, and not passed over",
  [json],
  ([value]: [any]) =>
    Effect.gen(function* () {
      const memory = yield* MemoryTree
      const calls: Array<readonly [rightType: string, Effect.Effect<unknown, unknown>]> = [
        ["string", memory.search(value)],
        ["string", memory.search("plums", { project: value })],
        ["string", memory.search("plums", { excludeSession: value })],
        ["number", memory.search("plums", { limit: value })],
        ["DateTime", memory.search("plums", { since: value })],
        ["DateTime", memory.search("plums", { until: value })],
        ...optionNames.read.map((name) => ["number", memory.read("s", { [name]: value })] as const),
        ["string", memory.frontier({ project: value })],
        ["boolean", memory.seal({ force: value })],
        ["string", memory.importTombstone({ sessionId: "t", parentSessionId: value })],
        ["string", memory.setBookmarks(new Map([["name", value]]))],
        ...[memory.read, memory.children, memory.forget, memory.unforget, memory.bookmarks].map(
          (method) => ["string", method(value)] as const,
        ),
      ]
      for (const [rightType, call] of calls) {
        if (value !== null && typeof value !== rightType) expect(yield* Effect.flip(call)).toMatchObject(invalid)
      }
      expect(yield* exported).toEqual([])
    }).pipe(inMemory),
  { arbitrary: { runs: 30 } },
)

it.effect("a refusal names the argument, and what it should be", () =>
  Effect.gen(function* () {
    const messageOf = (call) => Effect.map(Effect.flip(call), (error: any) => error.message)
    expect(yield* messageOf(found("plums", { since: new Date() as never }))).toMatch(/search.*DateTime.*since/)
    expect(yield* messageOf(found(null as never))).toMatch(/string.*query/)
    expect(yield* messageOf(found("plums", { limit: NaN }))).toMatch(/NaN.*limit/)
    expect(yield* messageOf(found("plums", 5 as never))).toContain("options")
    yield* archiveMany(1)
    expect(yield* messageOf(sealByModel({ name: "m", timeout: "soon" }))).toMatch(/duration.*timeout/)
    const unconfined = yield* Effect.flip(Layer.build(layerMemoryToolkit({ project: null as never })))
    expect(unconfined).toMatchObject({ ...invalid, message: expect.stringContaining("project") })
    const { appendLeaf } = yield* TreeLeafSink
    const refused = yield* Effect.flip(appendLeaf("", { ...leaf, timestamp: new Date() as never }))
    expect(refused).toMatchObject({ _tag: "SinkError", kind: "InvalidInput" })
  }).pipe(inMemory),
)

it.effect("a Layer with malformed options opens nothing, and repeats no password", () =>
  Effect.gen(function* () {
    const path = join(tempDir(), "memory.db")
    for (const layer of [
      MemoryTree.layerSqlite(path as never),
      MemoryTree.layerSqlite({ path, autoSeal: "false" as never }),
      layerPostgres(undefined as never),
      layerPostgres({ url: ["password=heron42"] as never }),
    ]) {
      const error = yield* Effect.flip(Layer.build(layer))
      expect(error).toMatchObject(invalid)
      expect(inspect(error, { depth: null })).not.toContain("heron42")
    }
  }),
)

it.effect("nulls, other fields, endless limits and zoned times are still accepted", () =>
  Effect.gen(function* () {
    const memory: any = yield* MemoryTree
    yield* archive("s", chat("Plums"), { timestamp })
    const zoned = DateTime.setZoneOffset(timestamp, 3_600_000)
    for (const options of [null, { limit: null, since: null, page: 1 }, { limit: Infinity }, { until: zoned }])
      expect(yield* found("plums", options as never)).toEqual(["s"])
    expect(yield* found("plums", { limit: 0 })).toEqual([])
    expect(yield* memory.read("s", { from: NaN, to: Infinity, offset: 0.5 })).toMatchObject({ turns: chat("Plums") })
  }).pipe(inMemory),
)

it.effect.each([
  ["Error", "a slip", () => Effect.die(new Error("a slip"))],
  ["Error", "SyntaxError", () => JSON.parse("{")],
  ["Warn", "it is down", () => Effect.fail(new SummariserError({ message: "it is down" }))],
  ["Warn", "must give a string", () => Effect.succeed({ text: "A summary" })],
] as const)("a seal that stops while archiving is logged: %s, %s", ([level, words, summarise]) =>
  Effect.gen(function* () {
    const logged: Array<unknown> = []
    const logger = Logger.make(({ logLevel, cause }) => logged.push([logLevel, Cause.pretty(cause)]))
    const outcomes = yield* archiveMany(50).pipe(
      Effect.provideService(Summariser, { name: "faulty", summarise }),
      Effect.provide(Logger.layer([logger])),
    )
    expect(outcomes.at(-1)).toMatchObject({ status: "added", sealPending: true })
    expect(logged).toEqual([[level, expect.stringContaining(words)]])
  }).pipe(inMemory),
)

it.effect("a Layer with malformed options fails when it is built, before any call", () =>
  Effect.gen(function* () {
    for (const layer of [
      Layer.provide(layerModelSummariser({ name: 7 as never }), model),
      Layer.provide(layerEmbedder({} as never), layerHashingModel()),
      layerMemoryToolkitPerCall(MemoryTree.layerMemory(), { maxTokens: 0 }),
    ]) {
      expect(yield* Effect.flip(Layer.build(layer))).toMatchObject({ reason: { _tag: "InvalidInput" } })
    }
  }),
)
