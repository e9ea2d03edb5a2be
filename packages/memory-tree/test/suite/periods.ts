import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { MemoryTree, Summariser } from "forkleaf/memory-tree"
import {
  archive,
  chat,
  everything,
  onDay,
  problems,
  summaryText,
  using,
  walk,
  walkedSessions,
  type NewStore,
} from "./support.ts"

const subjects = ["invoice rounding", "search index", "login throttling", "image thumbnails"]

/** Each session is large enough that five fill a summary. */
const archiveDay = (day: number) =>
  archive(
    `d${day}`,
    chat(
      `Improve the ${subjects[Math.floor(day / 5) % 4]} in the shop`,
      "= ".repeat(20_000),
      "ok",
      `Shipped part${day}x.`,
    ),
    {
      timestamp: onDay(day),
    },
  )

const DAYS = 64
const days = Array.from({ length: DAYS }, (_, day) => day)
const orders = { backwards: days.toReversed(), scattered: days.map((day) => (day * 27) % DAYS) }

/** On each level the periods follow each other, and none has more children than it may. */
const expectInTimeOrder = Effect.gen(function* () {
  const nodes = yield* walk
  for (const level of [1, 2]) {
    const periods = nodes
      .flatMap((node) => (node.kind === "summary" && node.level === level ? node : []))
      .sort((a, b) => a.timestamp.epochMilliseconds - b.timestamp.epochMilliseconds)
    const times = periods.flatMap((period) => [period.startedAt!.epochMilliseconds, period.timestamp.epochMilliseconds])
    expect(times.length).toBeGreaterThan(0)
    expect(times).toEqual(times.toSorted((a, b) => a - b))
    for (const period of periods) expect(period.childCount).toBeLessThanOrEqual(level * 5)
  }
  for (const leaf of nodes.filter((node) => node.kind === "leaf" && node.parentId !== undefined)) {
    expect(yield* summaryText(leaf.parentId!)).toContain(`ended: Shipped part${leaf.sessionId.slice(1)}x.`)
  }
  expect([(yield* walkedSessions).length, nodes.filter((node) => node.stale), yield* problems]).toEqual([DAYS, [], []])
})

export const periods = (newStore: NewStore) =>
  describe("summaries follow time", () => {
    it.effect.each(Object.keys(orders))("when sessions come one by one, %s", (order) =>
      Effect.gen(function* () {
        yield* Effect.forEach(orders[order], archiveDay)
        yield* expectInTimeOrder
        // A summary that has split no longer quotes those that left it.
        yield* MemoryTree.use((memory) => memory.forget("d40"))
        expect(yield* everything).not.toContain("part40x")
      }).pipe(using(newStore())),
    )

    it.effect("when they come in bulk, once the store has closed", () =>
      Effect.gen(function* () {
        const store = newStore()
        yield* using(store)(Effect.forEach(orders.scattered, archiveDay, { concurrency: 32 }))
        yield* using(store)(expectInTimeOrder)
      }),
    )

    it.effect("after a rebuild, which also titles sessions and periods anew", () => {
      const store = newStore()
      return Effect.gen(function* () {
        const memory = yield* MemoryTree
        yield* Effect.forEach(orders.scattered, archiveDay, { concurrency: 20 })
        store.tamper("UPDATE forkleaf_nodes SET title = 'hi', summary = NULL WHERE level = 0")
        expect((yield* memory.seal({ rebuild: true })).newSummaryIds).toHaveLength(13)
        yield* expectInTimeOrder
        const first = yield* memory.read("d0")
        expect([first.title, yield* memory.read(first.parentId!)]).toMatchObject([
          "Improve the invoice rounding in the shop",
          { title: expect.stringMatching(/^invoice rounding/), startedAt: onDay(0), timestamp: onDay(4) },
        ])
      }).pipe(using(store))
    })

    it.effect("and a late session leaves a model's text alone, but stale", () =>
      Effect.gen(function* () {
        const byModel = Effect.provideService(Summariser, { name: "m", summarise: () => Effect.succeed("By a model") })
        yield* archive("later", chat("Plums"), { timestamp: onDay(5) })
        const { newSummaryIds } = yield* byModel(MemoryTree.use((memory) => memory.seal({ force: true })))
        expect(yield* byModel(archive("earlier", chat("Pears"), { timestamp: onDay(1) }))).toMatchObject({
          sealPending: true,
        })
        expect(yield* MemoryTree.use((memory) => memory.read(newSummaryIds[0]!))).toMatchObject({
          text: "By a model",
          stale: true,
          childCount: 2,
          startedAt: onDay(1),
        })
      }).pipe(using(newStore())),
    )
  })
