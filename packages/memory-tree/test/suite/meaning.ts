import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import { embed, find, refusal, testModel, warningsOf } from "./embedding.ts"
import { archive, archiveMany, at, chat, found, type NewStore, problems, using } from "./support.ts"
import { vectorsProperty } from "./vectors.property.ts"

const garage = archive("garage", chat("Good morning.", "Hello.", "My car is broken."), { project: "home" })
const park = archive("park", chat("Time to walk the dog."), { project: "outside" })
const both = Effect.all([garage, park])

/** What search by meaning must do. It runs unchanged on SQLite and on pgvector. */
export const searchesByMeaning = (newStore: NewStore) =>
  describe("search by meaning", () => {
    it.effect("is off until embed, and then finds other words and quotes the passage", () => {
      const model = testModel()
      return Effect.gen(function* () {
        yield* both
        expect(yield* find("faulty automobile")).toEqual({ hits: [], meaning: false })
        expect(yield* embed({ only: ["park"] })).toMatchObject({ model: null, embedded: 0 })
        expect(model.sent).toEqual([])

        expect(yield* embed()).toEqual({ model: "test", embedded: 2, pending: 0, unreadable: 0, busy: false })
        const hits = [{ sessionId: "garage", turn: 3, role: "user", passage: "My car is broken." }]
        expect(yield* find("faulty automobile")).toMatchObject({ hits, meaning: true })
        expect(yield* find("volcanic glaciers")).toEqual({ hits: [], meaning: true })
        for (const filter of [{ project: "outside" }, { excludeSession: "garage" }]) {
          expect(yield* found("faulty automobile", filter)).toEqual([])
        }
        expect(yield* MemoryTree.inNamespace("other")(find("faulty automobile"))).toEqual({ hits: [], meaning: false })

        model.sent.length = 0
        for (const options of [{ words: true }, { exact: true }]) {
          expect(yield* find("faulty automobile", options)).toEqual({ hits: [], meaning: false })
        }
        for (const query of ["3fa9c1b2", "01a2adbc-2604-7c52", "?!"]) expect((yield* find(query)).meaning).toBe(false)
        yield* MemoryTree.use((memory) => memory.deleteVectors)
        expect([yield* found("faulty automobile"), model.sent, yield* problems]).toEqual([[], [], []])
      }).pipe(using(newStore()), model.use)
    })

    it.effect("puts a close match before a stray word, and looks past many that the filter leaves out", () =>
      Effect.gen(function* () {
        yield* both
        yield* archive(
          "stray",
          chat("Invoices, ledgers, receipts, payroll, budgets, audits, memos, forms and a faulty stapler."),
        )
        expect(yield* found("faulty automobile", { words: true })).toEqual(["stray"])
        yield* embed()
        yield* archive("new stray", chat("Plates, cups, bowls, forks, knives, pans, lids, trays and a faulty kettle."))
        expect((yield* found("faulty automobile"))[0]).toBe("garage")
        for (let n = 0; n < 50; n++) yield* archive(`lot${n}`, chat("A broken car."), { project: "lot" })
        yield* archive("late", chat("A broken car, a bus."), { project: "depot" })
        yield* embed()
        expect(yield* found("faulty automobile", { project: "depot" })).toEqual(["late"])
      }).pipe(using(newStore()), testModel().use),
    )

    it.effect("does not rank a session down for having no vectors yet", () =>
      Effect.gen(function* () {
        yield* archive("old", chat("The car is broken, and so is the fence."))
        yield* embed()
        yield* archive("new", chat("The car is broken.", "A broken car it is."))
        yield* archive("aside", chat("A note on paint, brushes, ladders, tiles, grout, plaster and a car."))
        const byWords = yield* found("broken car", { words: true })
        expect(byWords).toEqual(["new", "old", "aside"])
        expect(yield* found("broken car")).toEqual(byWords)
      }).pipe(using(newStore()), testModel().use),
    )

    it.effect("embeds the newest first, and of a session that grew only the new turns", () => {
      const model = testModel()
      return Effect.gen(function* () {
        yield* archive("later", chat("Second."), { timestamp: at("2025-02-01") })
        yield* archive("earlier", chat("First.", "Yes."), { timestamp: at("2025-01-01"), title: "Notes" })
        yield* embed()
        expect(model.sent.indexOf("Second.")).toBeLessThan(model.sent.indexOf("First."))
        model.sent.length = 0
        yield* archive("earlier", chat("First.", "Yes.", "More?", "Some."), { title: "Notes" })
        yield* park
        expect(yield* embed({ only: ["earlier"] })).toMatchObject({ embedded: 1, pending: 1 })
        expect(model.sent).toEqual(["More?", "Some."])
      }).pipe(using(newStore()), model.use)
    })

    it.effect("stores no vector of words that went while the model was running", () =>
      Effect.gen(function* () {
        const memory = yield* MemoryTree
        yield* both
        const meddle = Effect.orDie(Effect.all([memory.forget("park"), memory.redact("car is broken")]))
        const model = testModel({ before: (inputs) => (inputs.includes("My car is broken.") ? meddle : Effect.void) })
        expect(yield* model.use(embed())).toMatchObject({ embedded: 1, pending: 0 })
        for (const query of ["faulty automobile", "hound stroll"]) expect(yield* model.use(found(query))).toEqual([])
        expect(yield* problems).toEqual([])

        yield* archive("more", chat("Late words."))
        const turnedOff = testModel({ before: () => Effect.orDie(memory.deleteVectors) })
        expect(yield* turnedOff.use(embed())).toMatchObject({ model: null, embedded: 0 })
        expect(yield* problems).toEqual([])
      }).pipe(using(newStore())),
    )

    it.effect("lets one embed run at a time", () => {
      const store = newStore()
      const beside = Effect.all([testModel().use(embed()), Effect.flip(testModel({ name: "other" }).use(embed()))])
      const results: Array<unknown> = []
      const meanwhile = Effect.orDie(Effect.map(using(store)(beside), (pair) => results.push(...pair)))
      const model = testModel({ before: (inputs) => (inputs.includes("Hello.") ? meanwhile : Effect.void) })
      return Effect.gen(function* () {
        yield* both
        expect(yield* model.use(embed())).toMatchObject({ embedded: 2, busy: false })
        expect(results).toMatchObject([{ embedded: 0, pending: 2, busy: true }, { reason: { _tag: "Busy" } }])
        expect(yield* model.use(embed())).toMatchObject({ busy: false })
      }).pipe(using(store))
    })

    it.effect("gets past a passage that always fails", () => {
      const { warnings, logged } = warningsOf()
      const before = (inputs) => (inputs.includes("Hello.") ? Effect.fail(refusal) : Effect.void)
      return Effect.gen(function* () {
        yield* Effect.all([both, archiveMany(40)])
        expect(yield* embed()).toMatchObject({ embedded: 41, pending: 1 })
        expect(warnings).toEqual([expect.stringContaining("Passages left out: 1")])
        expect([yield* found("faulty automobile"), yield* problems]).toEqual([["garage"], []])
      }).pipe(using(newStore()), testModel({ before }).use, logged)
    })

    it.effect("embeds all of a passage that is too long for the model, and counts the sessions it cannot read", () => {
      const before = (inputs) => (inputs.some((text) => text.length > 200) ? Effect.fail(refusal) : Effect.void)
      return Effect.gen(function* () {
        yield* archive("long", chat(`${"Walk the dog. ".repeat(18)}${"A broken car. ".repeat(18)}`), { title: "Notes" })
        yield* archive("empty words", chat("It is so."))
        yield* archive("no words", chat("404"))
        expect(yield* embed()).toMatchObject({ embedded: 3, pending: 0, unreadable: 1 })
        for (const query of ["hound stroll", "faulty automobile"]) expect(yield* found(query)).toEqual(["long"])
      }).pipe(using(newStore()), testModel({ before }).use)
    })

    it.effect("keeps its vectors when a new model fails, and answers by words with one warning", () => {
      const { warnings, logged } = warningsOf()
      const failing = { before: () => Effect.fail(refusal) }
      return Effect.gen(function* () {
        yield* both
        yield* testModel().use(embed())
        for (const fault of [failing, { bend: () => [1, NaN] }, { bend: () => [] }]) {
          const error = yield* Effect.flip(testModel({ name: "next", ...fault }).use(embed()))
          expect(error).toMatchObject({ _tag: "EmbedError", reason: { _tag: "ModelFailed", model: "next" } })
        }
        for (const fault of [failing, { name: "next" }, { bend: () => [1, 2] }]) {
          const result = yield* testModel(fault).use(find("car"))
          expect(result).toMatchObject({ hits: [{ sessionId: "garage" }], meaning: false })
        }
        expect(warnings).toEqual([expect.stringContaining("by words alone")])
        expect(yield* testModel().use(found("automobile"))).toEqual(["garage"])
      }).pipe(using(newStore()), logged)
    })

    it.effect("finds nothing unrelated with a model to which all texts are rather alike", () => {
      const bend = (vector) => [...vector, Math.hypot(...vector) * 1.8]
      return Effect.gen(function* () {
        yield* Effect.andThen(both, embed())
        expect([yield* found("faulty automobile"), yield* found("volcanic glaciers")]).toEqual([["garage"], []])
      }).pipe(using(newStore()), testModel({ bend }).use)
    })

    it.effect.each([
      ["UPDATE forkleaf_parts SET turns = replace(turns, 'broken', 'mended')", /vector of other words/],
      ["UPDATE forkleaf_models SET id = 'another'", /another model/],
      ["DELETE FROM forkleaf_vectors WHERE turn = 3", /lacks a vector/],
      ["DELETE FROM forkleaf_centres", /centres/],
      ["DELETE FROM forkleaf_models", /no model/],
      ["UPDATE forkleaf_vectors SET leaf = 999", /vectors remain/],
    ] as const)("check notices: %s", ([statement, finding]) => {
      const store = newStore()
      return Effect.gen(function* () {
        yield* Effect.andThen(garage, embed())
        store.tamper(statement)
        expect((yield* problems).join("\n")).toMatch(finding)
      }).pipe(using(store), testModel().use)
    })

    vectorsProperty(newStore)
  })
