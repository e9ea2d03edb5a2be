// A further source of candidates and a further signal join the search, beside its words and dates.
import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import { Rankers } from "../src/internal/operations/search.ts"
import type { Ranker } from "../src/internal/rankers/Ranker.ts"
import { leavesOfSessions } from "../src/internal/sql/nodeRows.ts"
import { archive, archiveMany, chat, found, search, using } from "./suite/support.ts"

const withSessions = (test) =>
  Effect.gen(function* () {
    yield* archive("named", chat("Why is the invoice total wrong?", "The invoice rounds each line"), {
      project: "shop",
    })
    yield* archive("passing", chat("Tidy the imports", "Done, in the cart and the invoice"), { project: "shop" })
    yield* archive("silent", chat("Make it faster", "Done"), { project: "ops" })
    yield* test
  }).pipe(using({ layer: MemoryTree.layerMemory, tamper: () => {} }))

const joining = (ranker: Ranker) =>
  Effect.updateService(Rankers, (rankers) => [...rankers, () => Effect.succeed(ranker)])

const keysOf = (db, sessionIds) =>
  Effect.map(leavesOfSessions(db, sessionIds), (leaves) => leaves.map(({ key }) => key))
const source = (...sessionIds): Ranker => ({ candidates: ({ db }) => keysOf(db, sessionIds) })
const signal = (score, ...sessionIds): Ranker => ({
  scores: ({ db }) => Effect.map(keysOf(db, sessionIds), (keys) => new Map(keys.map((key) => [key, score]))),
})
const quote = { turn: 2, role: "assistant", passage: "Edited invoice.ts", highlights: [] }
const quoting: Ranker = { quotes: (_, hits) => Effect.succeed(new Map(hits.map((leaf) => [leaf, quote]))) }

it.effect("another source adds a session that has none of the words, and it shows its title", () =>
  Effect.gen(function* () {
    expect(yield* found("invoice")).toEqual(["named", "passing"])
    expect(yield* search("invoice").pipe(joining(source("silent", "named")))).toMatchObject([
      { sessionId: "named" },
      { sessionId: "passing" },
      { sessionId: "silent", role: "title", passage: "Make it faster" },
    ])
    expect(yield* found("?").pipe(joining(source("silent")))).toEqual(["silent"])
  }).pipe(withSessions),
)

it.effect("another signal adds to the scores of candidates, and finds none itself", () =>
  Effect.gen(function* () {
    const [named, passing] = yield* search("invoice")
    expect(yield* search("invoice").pipe(joining(signal(5, "passing", "silent")))).toEqual([
      { ...passing, score: passing!.score + 5 },
      named,
    ])
  }).pipe(withSessions),
)

it.effect("the filters hold for every source", () =>
  Effect.gen(function* () {
    const touched = joining({ ...source("silent"), ...signal(5, "silent") })
    expect(yield* touched(found("invoice", { limit: 2 }))).toEqual(["silent", "named"])
    for (const options of [{ project: "shop" }, { excludeSession: "silent" }])
      expect(yield* touched(found("invoice", options))).toEqual(["named", "passing"])
  }).pipe(withSessions),
)

it.effect("a hit is quoted by the ranker that gave it the most", () =>
  Effect.gen(function* () {
    const quoted = (score) =>
      search("invoice").pipe(
        joining({ ...source("silent"), ...signal(score, "silent", "passing"), ...quoting }),
        Effect.map((hits) => hits.filter((hit) => hit.passage === quote.passage).map((hit) => hit.sessionId)),
      )
    expect([yield* quoted(0.01), yield* quoted(5)]).toEqual([["silent"], ["passing", "silent"]])
  }).pipe(withSessions),
)

it.effect("words score and quote a session that only another source has brought", () =>
  Effect.gen(function* () {
    yield* archiveMany(30)
    yield* archive("faint", chat("Some other matter. ".repeat(50), "No need to tell"))
    const lifted = (ranker: Ranker) => search("tell", { limit: 1 }).pipe(joining({ ...ranker, ...signal(5, "faint") }))
    expect(yield* lifted({})).not.toMatchObject([{ sessionId: "faint" }])
    expect(yield* lifted(source("faint"))).toMatchObject([{ sessionId: "faint", turn: 2, passage: "No need to tell" }])
  }).pipe(withSessions),
)
