import { expect, it } from "@effect/vitest"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { Archivist } from "forkleaf/archivist"
import { MemoryTree } from "forkleaf/memory-tree"
import { layerMemoryToolkit, MemoryToolkit } from "forkleaf/memory-tree/ai"

const maxTokens = 500

const withTools = (options = {}) =>
  Effect.provide(
    Layer.mergeAll(Archivist.layer, layerMemoryToolkit({ maxTokens, ...options })).pipe(
      Layer.provideMerge(MemoryTree.layerMemory({ autoSeal: false })),
    ),
  )

const archive = (id, texts, options = {}) =>
  Archivist.use((archivist) =>
    archivist.archiveToTree(
      id,
      texts.map((content) => ({ role: "user", content })),
      options,
    ),
  )
const seal = MemoryTree.use((memory) => memory.seal({ force: true }))

/** The result as the model gets it. */
const call = Effect.fnUntraced(function* (name, args) {
  const toolkit = yield* MemoryToolkit
  const [result] = yield* Stream.runCollect(yield* toolkit.handle(name, args))
  const json = JSON.stringify(result.encodedResult)
  expect(Buffer.byteLength(json)).toBeLessThanOrEqual(maxTokens * 4)
  return JSON.parse(json)
})

const allPages = Effect.fnUntraced(function* (name, args) {
  const pages = [yield* call(name, args)]
  while (pages.at(-1).next) {
    expect(pages.at(-1).more).toContain(JSON.stringify(pages.at(-1).next))
    pages.push(yield* call(name, { ...args, ...pages.at(-1).next }))
  }
  return pages
})

const Text = Schema.Tuple([
  Schema.Literals(["word ", "🧵", '"\n', "\0", "\ud800 "]),
  Schema.Int.check(Schema.isBetween({ minimum: 1, maximum: 1500 })),
])

it.effect.prop(
  "pages through every word of a session once, within the budget",
  [Schema.NonEmptyArray(Text)],
  ([units]) =>
    Effect.gen(function* () {
      const texts = units.slice(0, 6).map(([unit, count], n) => `${n} ${unit.repeat(count)}`)
      yield* archive("s", texts)
      const read = texts.map(() => "")
      for (const { turns } of yield* allPages("show", { id: "s" })) {
        for (const { number, content } of turns) read[number - 1] += content
      }
      expect(read).toEqual(texts)
    }).pipe(withTools()),
  { arbitrary: { runs: 30 } },
)

it.effect("pages through hits, nodes, short turns and a summary", () =>
  Effect.gen(function* () {
    const ids = Array.from({ length: 30 }, (_, n) => `s${n}`)
    for (const id of ids) yield* archive(id, [`A heron, seen by ${id}. ${"It stood very still. ".repeat(30)}`])
    const listed = (pages, field) => pages.flatMap((page) => page[field].map(({ sessionId }) => sessionId)).sort()
    expect(listed(yield* allPages("search", { query: "heron" }), "hits")).toEqual(ids.toSorted())
    expect(listed(yield* allPages("tree", {}), "nodes")).toEqual(ids.toSorted())

    const [id] = (yield* seal).newSummaryIds
    const pages = yield* allPages("show", { id })
    expect(pages.length).toBeGreaterThan(1)
    expect(yield* MemoryTree.use((memory) => memory.read(id))).toMatchObject({
      text: pages.map(({ text }) => text).join(""),
    })

    yield* archive(
      "terse",
      Array.from({ length: 200 }, () => "ok"),
    )
    expect((yield* allPages("show", { id: "terse", to: 150 })).flatMap(({ turns }) => turns)).toHaveLength(150)
  }).pipe(withTools()),
)

it.effect("takes both ends of a range of days, and null for an argument that is not set", () =>
  Effect.gen(function* () {
    for (const day of ["03", "04", "05"]) {
      yield* archive(day, ["heron"], { timestamp: DateTime.makeUnsafe(`2025-03-${day}T15:00:00Z`) })
    }
    const { hits } = yield* call("search", { query: "heron", since: "2025-03-04", until: "2025-03-04", project: null })
    expect(hits).toMatchObject([{ sessionId: "04" }])
    expect(yield* call("search", { query: "heron", until: "03/04/2025" })).toMatchObject({ _tag: "MemoryToolError" })
  }).pipe(withTools()),
)

it.effect("shows nothing of another project or namespace when confined", () =>
  Effect.gen(function* () {
    yield* archive("elsewhere", ["heron"], { project: "shop" })
    const { newSummaryIds } = yield* Effect.gen(function* () {
      for (const id of ["blog1", "blog2"]) yield* archive(id, ["heron"], { project: "blog" })
      const sealed = yield* seal
      yield* archive("mine", ["heron"], { project: "shop" })
      return sealed
    }).pipe(MemoryTree.inNamespace("ann"))

    expect((yield* call("search", { query: "heron" })).hits).toMatchObject([{ sessionId: "mine" }])
    expect((yield* call("tree", { project: "shop" })).nodes).toMatchObject([{ sessionId: "mine" }])
    expect((yield* call("search", { query: "heron", project: "blog" })).message).toContain("only the project")
    expect(newSummaryIds).toHaveLength(1)
    for (const id of ["elsewhere", "blog1", ...newSummaryIds]) {
      for (const tool of ["show", "tree"]) expect((yield* call(tool, { id })).message).toContain("No session")
    }
  }).pipe(withTools({ project: "shop", namespace: "ann" })),
)

it.effect.each([{}, { project: "shop" }])("takes an empty optional argument as left out, with %j", (options) =>
  Effect.gen(function* () {
    yield* archive("s", ["A heron."], { project: "shop" })
    const { hits } = yield* call("search", { query: "heron", project: "", since: "", until: "" })
    expect(hits).toMatchObject([{ sessionId: "s" }])
    expect((yield* call("tree", { id: "", project: "" })).nodes).toMatchObject([{ sessionId: "s" }])
  }).pipe(withTools(options)),
)

it.effect("serves each caller's namespace from one Layer", () =>
  Effect.gen(function* () {
    const tenants = ["ann", "bob"]
    for (const tenant of tenants) yield* archive(tenant, ["A heron."]).pipe(MemoryTree.inNamespace(tenant))
    const searchAs = (tenant) => call("search", { query: "heron" }).pipe(MemoryTree.inNamespace(tenant))
    expect(yield* Effect.forEach(tenants, searchAs, { concurrency: 2 })).toMatchObject([
      { hits: [{ sessionId: "ann" }] },
      { hits: [{ sessionId: "bob" }] },
    ])
  }).pipe(withTools()),
)
