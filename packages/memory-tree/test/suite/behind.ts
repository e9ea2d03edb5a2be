import { describe, expect, it } from "@effect/vitest"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import {
  archive,
  chat,
  did,
  everything,
  footprintOf,
  found,
  list,
  type NewStore,
  problems,
  search,
  using,
} from "./support.ts"

const NOON = Date.UTC(2025, 2, 4, 12)
const MINUTE = 60_000

/** A session with a turn at each of these minutes after noon. */
const session = (id: string, minutes: Array<number>, footprint: object, project = "shop") => {
  const turns = minutes.map((minute) => ({
    ...chat("Cache the tax table")[0],
    timestamp: DateTime.makeUnsafe(NOON + minute * MINUTE),
  }))
  return archive(id, turns, { footprint: did(footprint), project })
}

const commit = { commit: "abc1234def", subject: "Cache the tax table", authorTime: NOON, files: ["tax.ts", "cart.ts"] }

const why = (facts: object, options?: object) =>
  MemoryTree.use((memory) => memory.why(facts, options)).pipe(
    Effect.map((sessions) => sessions.map(({ sessionId, basis }) => `${sessionId} ${basis}`)),
  )

/** What is behind a commit, or an error. */
export const behind = (newStore: NewStore) => {
  describe("why", () => {
    it.effect("puts a hash before a subject, and that before edits, which must be recent and fit", () =>
      Effect.gen(function* () {
        const files = commit.files
        yield* session("edits", [-30], { files })
        yield* session("subject", [-9000], { files: ["tax.ts"], commands: ["git commit -am 'Cache the tax table'"] })
        yield* session("hash", [-1], { commits: ["abc1234"] })
        yield* session("silent", [-300, 300], { files })
        yield* session("later", [5], { files, commands: ["git commit -m 'Cache the tax table'"] })
        yield* session("busy", [-30], { files: ["tax.ts", "a", "b", "c"] })
        yield* session("elsewhere", [-1], { files }, "blog")
        expect(yield* why(commit, { project: "shop" })).toEqual(["hash commit", "subject subject", "edits edits"])
        expect(yield* why(commit, { project: "shop", file: "cart.ts" })).toEqual([
          "edits edits",
          "hash commit",
          "subject subject",
        ])
        expect(yield* why(commit)).toContain("elsewhere edits")
        expect([yield* why({ commit: "abc1" }), yield* why({})]).toEqual([["hash commit"], []])
      }).pipe(using(newStore())),
    )

    it.effect("takes a short subject only from a session that was under way", () =>
      Effect.gen(function* () {
        const footprint = { files: ["tax.ts"], commands: ['git commit -m "Fix lint"'] }
        yield* Effect.all([session("old", [-9000], footprint), session("now", [-1], footprint)])
        expect(yield* why({ ...commit, subject: "Fix lint (#7)" })).toEqual(["now subject"])
      }).pipe(using(newStore())),
    )
  })

  describe("a pasted error", () => {
    const errors = [
      "src/tax.ts:12:3: undefined: rate\n--- FAIL: TestRounding (0.01s)",
      "fatal: bad token hunter2hunter2",
    ]
    const archived = Effect.all([
      archive("met", chat("Go on"), { footprint: did({ errors }) }),
      archive("other file", chat("Go on"), { footprint: did({ errors: ["src/cart.ts:1:1: undefined: rate"] }) }),
      archive("talk", chat("The rate in /ci/src/tax.ts is undefined, and TestRounding may fail")),
    ])

    it.effect.each([
      "src/tax.ts:12:3: undefined: rate",
      "/ci/src/tax.ts:977:21: undefined: rate",
      "C:\\ci\\tax.ts:1:2: undefined: rate",
      "2026-01-02T03:04:05.678Z --- FAIL: TestRounding (12.5s)",
      "=== RUN   TestRounding\r\n--- FAIL: TestRounding (3s)\r\nFAIL",
    ])("finds the session that met it: %s", (query) =>
      Effect.gen(function* () {
        yield* archived
        expect((yield* search(query))[0]).toMatchObject({
          sessionId: "met",
          role: "error",
          passage: expect.not.stringContaining("\n"),
        })
      }).pipe(using(newStore())),
    )

    it.effect("is added to a stored session, and goes with redact and forget", () =>
      Effect.gen(function* () {
        const memory = yield* MemoryTree
        yield* archive("met", chat("Go on"), { footprint: did({ files: ["a"] }) })
        yield* archived
        expect(yield* footprintOf("met")).toEqual(did({ files: ["a"], errors }))
        yield* memory.redact("hunter2hunter2")
        yield* archived
        expect([(yield* everything).includes("hunter2"), yield* found("hunter2hunter2")]).toEqual([false, []])
        yield* memory.forget("met")
        expect([yield* found("--- FAIL: TestRounding (1s)"), yield* problems]).toEqual([["talk"], []])
      }).pipe(using(newStore())),
    )
  })

  it.effect("a digest has each prompt with its last reply, and a long list how each session began and ended", () =>
    Effect.gen(function* () {
      const roles = ["user", "assistant", "assistant", "user", "user", "assistant", "assistant"]
      const words = ["Round the invoice", "Looking.", "Rounded.", "And", "the cart", "Hm.", "The cart rounds once now."]
      yield* archive(
        "s",
        words.map((content, at) => ({ role: roles[at], content })),
      )
      const node: any = yield* MemoryTree.use((memory) => memory.read("s", { digest: true }))
      expect(node.turns.map(({ number }) => number)).toEqual([1, 3, 4, 5, 7])
      expect(yield* list({ long: true })).toMatchObject([{ asked: words[0], ended: words[6] }])
      expect((yield* list())[0]).not.toHaveProperty("asked")
    }).pipe(using(newStore())),
  )

  it.effect("a summary is titled from its sessions' commits, where their prompts say less", () =>
    Effect.gen(function* () {
      const commands = ["git commit -m wip", "git commit -m 'feat(cart): add coupon stacking rules'"]
      yield* archive("a", chat("look at the weird thing from yesterday"), { footprint: did({ commands }) })
      yield* archive("b", chat("hello"), { title: "Invoice rounding" })
      const memory = yield* MemoryTree
      yield* memory.seal({ force: true })
      expect((yield* memory.frontier())[0].title).toBe("coupon stacking rules · Invoice rounding")
    }).pipe(using(newStore())),
  )
}
