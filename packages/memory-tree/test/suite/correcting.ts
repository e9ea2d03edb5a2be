import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import {
  archive,
  chat,
  did,
  everything,
  found,
  list,
  listed,
  onDay,
  problems,
  turnsOf,
  using,
  walkedSessions,
  type NewStore,
} from "./support.ts"

const said = (...turns: Array<[day: number, content: string]>) =>
  turns.map(([day, content]) => ({ role: "user", content, timestamp: onDay(day) }))

const days = (from: number, to: number) => ({
  replaces: { from: onDay(from).epochMilliseconds, to: onDay(to).epochMilliseconds },
})

export const correcting = (newStore: NewStore) =>
  describe("a corrected reading", () => {
    it.effect("takes the place of its period's turns, in its own order, and leaves the others", () =>
      Effect.gen(function* () {
        yield* archive("s", said([1, "early"], [2, "injected junk"], [3, "<wrapped>plums"], [9, "later"]))
        const copy = said([2, "missed"], [3, "plums"])
        expect((yield* archive("s", copy, days(2, 4))).status).toBe("updated")
        expect(yield* turnsOf("s")).toEqual(["early", "missed", "plums", "later"])
        expect((yield* archive("s", copy, days(2, 4))).status).toBe("unchanged")
        expect([yield* found("junk"), yield* found("missed"), yield* problems]).toEqual([[], ["s"], []])
      }).pipe(using(newStore())),
    )

    it.effect("gives the session the times and the title of what is left", () =>
      Effect.gen(function* () {
        yield* archive("fork", said([1, "Inherited from the parent"], [5, "Plant the plums"]))
        yield* archive("fork", said([5, "Plant the plums"]), days(1, 5))
        expect(yield* list()).toMatchObject([{ title: "Plant the plums", startedAt: onDay(5), turnCount: 1 }])
      }).pipe(using(newStore())),
    )

    it.effect("may name another parent, where any other copy may not", () =>
      Effect.gen(function* () {
        const turns = said([1, "Count the lines"])
        for (const parentSessionId of ["root", "other"]) yield* archive("s", turns, { parentSessionId })
        expect(yield* list()).toMatchObject([{ parentSessionId: "root" }])
        yield* archive("s", turns, { parentSessionId: "root/p", ...days(1, 1) })
        expect(yield* listed({ parent: "root/p" })).toEqual(["s"])
      }).pipe(using(newStore())),
    )

    it.effect("removes a session that has nothing left, and lets it come again", () =>
      Effect.gen(function* () {
        yield* archive("s", said([1, "A dump of another session"]), { footprint: did({ files: ["a.ts"] }) })
        yield* archive("other", said([1, "Plums"]))
        yield* MemoryTree.use((memory) => memory.seal({ force: true }))
        expect((yield* archive("s", [], days(0, 2))).status).toBe("empty")
        expect([yield* walkedSessions, yield* problems]).toEqual([["other"], []])
        expect(yield* everything).not.toContain("dump")
        expect((yield* archive("s", said([3, "Its own words"]))).status).toBe("added")
      }).pipe(using(newStore())),
    )

    it.effect("replaces turns with no time only if it has such turns itself", () =>
      Effect.gen(function* () {
        yield* archive("s", [...chat("by hand"), ...said([1, "wrong"])])
        yield* archive("s", said([1, "right"]), days(0, 2))
        expect(yield* turnsOf("s")).toEqual(["by hand", "right"])
        yield* archive("s", chat("untimed"), days(0, 2))
        expect(yield* turnsOf("s")).toEqual(["untimed"])
      }).pipe(using(newStore())),
    )

    it.effect("does not bring a secret back", () =>
      Effect.gen(function* () {
        yield* archive("s", said([1, "<wrapped>API_KEY=[REDACTED token]"]))
        yield* archive("s", said([1, "API_KEY=q7Zk2Lw9Xc4Vb8Nm1Rt6Yp3Hs5Dg0JfA"]), days(1, 1))
        expect(yield* turnsOf("s")).toEqual(["API_KEY=[REDACTED token]"])
      }).pipe(using(newStore())),
    )
  })
