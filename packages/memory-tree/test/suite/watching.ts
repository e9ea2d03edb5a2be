import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import { archive, at, chat, found, type NewStore, using } from "./support.ts"

/** What a page that stays open asks. */
export const watching = (newStore: NewStore) => {
  it.live("the revision changes with each write, its own or another connection's, and not with reads", () => {
    const store = newStore()
    return Effect.gen(function* () {
      const memory = yield* MemoryTree
      const writes: Array<Effect.Effect<unknown, unknown>> = [
        archive("a", chat("One")).pipe(using(store)),
        archive("a", chat("One", "Two")).pipe(using(store)),
        memory.seal({ force: true }),
        MemoryTree.use((other) => other.forget("a")).pipe(using(store)),
      ]
      for (const write of writes) {
        const before = yield* memory.revision
        yield* Effect.all([memory.stats, memory.search("one"), memory.list()])
        expect(yield* memory.revision).toBe(before)
        yield* write
        expect(yield* memory.revision).not.toBe(before)
      }
    }).pipe(using(store))
  })

  it.effect("searches among the sessions that edited a file or made a commit", () =>
    Effect.gen(function* () {
      const did = (files: Array<string>, commits: Array<string>) => ({ footprint: { files, commits, commands: [] } })
      yield* archive("a", chat("Round the tax down"), did(["src/tax.ts"], []))
      yield* archive("b", chat("Round the price up"), did(["src/price.ts"], ["4be1f09"]))

      expect(yield* found("round", { file: "tax.ts" })).toEqual(["a"])
      expect(yield* found("round", { commit: "4be1" })).toEqual(["b"])
      expect(yield* found("round", { file: "tax.ts", commit: "4be1" })).toEqual([])
    }).pipe(using(newStore())),
  )

  it.effect("lists a session's sub-agents, and counts the weeks of a filter", () =>
    Effect.gen(function* () {
      const memory = yield* MemoryTree
      const on = (time: string) => [{ role: "user", content: time, timestamp: at(time) }]
      yield* archive("a", on("2025-04-06T23:59:59.999Z"), { project: "shop" })
      yield* archive("a/1", on("2025-04-07T00:00:00Z"), { project: "shop", parentSessionId: "a" })
      yield* archive("b", on("1969-12-31T00:00:00Z"), { project: "blog" })

      expect((yield* memory.list({ parent: "a" })).map(({ sessionId }) => sessionId)).toEqual(["a/1"])
      expect(yield* memory.list({ parent: "b" })).toEqual([])
      expect(yield* memory.weeks({ project: "shop" })).toEqual([
        { week: "2025-03-31", sessions: 1 },
        { week: "2025-04-07", sessions: 1 },
      ])
      expect(yield* memory.weeks({ project: "blog" })).toEqual([{ week: "1969-12-29", sessions: 1 }])
      expect(yield* memory.count({ project: "blog" })).toMatchObject({ sessions: 1, projects: [{ project: "blog" }] })
      expect(yield* memory.weeks()).toEqual((yield* memory.stats).weeks)
    }).pipe(using(newStore())),
  )
}
