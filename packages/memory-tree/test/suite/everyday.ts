import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import {
  archive,
  archiveMany,
  chat,
  did,
  exported,
  footprintOf,
  found,
  list,
  listed,
  onDay,
  problems,
  using,
  type NewStore,
} from "./support.ts"

const shop = "https://example.com/acme/shop"

const archiveWeek = Effect.all([
  archive("tax", chat("Round the tax once", "Rounded in the invoice."), {
    project: shop,
    source: "claude-code",
    timestamp: onDay(3),
    footprint: did({ files: ["src/tax.ts", "/etc/hosts"], commits: ["4be1f09"], cwd: "/work/shop" }),
  }),
  archive("syntax", chat("Colour the syntax", "Coloured the keywords."), {
    project: shop,
    source: "codex",
    timestamp: onDay(9),
    footprint: did({ files: ["src/syntax.ts", "old\\tax.ts"], commits: [`4be1aaa${"0".repeat(33)}`] }),
  }),
  archive("post", chat("Draft a post on plums"), { project: "/home/ann/blog", source: "codex", timestamp: onDay(6) }),
  archive("chat", chat("Name a bird"), { timestamp: onDay(1) }),
])

export const everyday = (newStore: NewStore) =>
  describe("everyday questions", () => {
    it.effect("list gives sessions newest first, by project, time, app, file and commit", () =>
      Effect.gen(function* () {
        yield* archiveWeek
        yield* MemoryTree.use((memory) => memory.seal({ force: true }))
        const cases = [
          [{}, ["syntax", "post", "tax", "chat"]],
          [{ limit: 1 }, ["syntax"]],
          [{ project: shop }, ["syntax", "tax"]],
          [{ since: onDay(3), until: onDay(6) }, ["post", "tax"]],
          [{ source: "codex" }, ["syntax", "post"]],
          [{ file: "tax.ts" }, ["syntax", "tax"]],
          [{ file: "tax.ts", limit: 1, until: onDay(5) }, ["tax"]],
          [{ file: "./src/tax.ts" }, ["tax"]],
          [{ file: "/work/shop/src/tax.ts" }, ["tax"]],
          [{ file: "/etc/hosts" }, ["tax"]],
          [{ file: "old/tax.ts" }, ["syntax"]],
          [{ file: "/other/src/tax.ts" }, []],
          [{ file: "ax.ts" }, []],
          [{ commit: "4be1" }, ["syntax", "tax"]],
          [{ commit: `4BE1F09${"7".repeat(33)}` }, ["tax"]],
          [{ commit: "4be1aaa" }, ["syntax"]],
          [{ commit: "4be1aaa", file: "hosts" }, []],
        ] as const
        for (const [options, ids] of cases) expect([options, yield* listed(options)]).toEqual([options, ids])
        expect(yield* found("plums syntax tax", { source: "claude-code" })).toEqual(["tax"])
        expect(yield* Effect.flip(list({ commit: "HEAD" }))).toMatchObject({ reason: { _tag: "InvalidInput" } })
      }).pipe(using(newStore())),
    )

    it.effect("a footprint grows, never shrinks, changes no chunk id, and is exported", () =>
      Effect.gen(function* () {
        const save = (footprint?) => archive("s", chat("Tidy up"), { footprint })
        const { chunkId } = yield* save()
        expect(yield* save(did({ files: ["a.ts"], cwd: "/a" }))).toMatchObject({ chunkId, status: "unchanged" })
        yield* save(did({ files: ["b.ts"], commands: ["make\0\ud800"], branch: "tidy" }))
        yield* save()
        const footprint = did({ files: ["a.ts", "b.ts"], commands: ["make\0\ud800"], branch: "tidy", cwd: "/a" })
        expect(yield* exported).toMatchObject([{ footprint }])
        expect([yield* footprintOf("s"), yield* listed({ file: "a.ts" }), yield* problems]).toEqual([
          footprint,
          ["s"],
          [],
        ])
      }).pipe(using(newStore())),
    )

    it.effect("check notices a footprint that was altered or lost", () => {
      const store = newStore()
      return Effect.gen(function* () {
        yield* archiveWeek
        store.tamper("UPDATE forkleaf_footprints SET footprint = '[]' WHERE footprint LIKE '%hosts%'")
        store.tamper("DELETE FROM forkleaf_footprints WHERE footprint LIKE '%syntax%'")
        expect((yield* problems).join()).toMatch(/"tax".*"syntax"/)
      }).pipe(using(store))
    })

    it.effect("read gives only the turns that have a text, with their numbers", () =>
      Effect.gen(function* () {
        yield* archive("s", chat("Ёлка (a.b)", "aXb", "none", "ЁЛКА (A.B) again"))
        const read = (options) => MemoryTree.use((memory) => memory.read("s", { grep: "ёлка (a.b)", ...options }))
        expect(yield* read({})).toMatchObject({ turns: [{ number: 1 }, { number: 4 }] })
        expect(yield* read({ maxTokens: 4 })).toMatchObject({ turns: [{ number: 1 }], next: { from: 4 } })
      }).pipe(using(newStore())),
    )

    it.effect("an id is known by its start, and a project by its end", () =>
      Effect.gen(function* () {
        const memory = yield* MemoryTree
        const projects = { "3f2a": shop, "3f2a/agent-1": "/a/blog", "3f9": "/b/blog", "3f9x": "/b/workshop" }
        for (const [id, project] of Object.entries(projects)) yield* archive(id, chat("Plums"), { project })
        expect(yield* Effect.forEach(["3f2", "3f2a/", "3f9"], memory.resolveId)).toEqual([
          "3f2a",
          "3f2a/agent-1",
          "3f9",
        ])
        expect(yield* Effect.flip(memory.resolveId("3f"))).toMatchObject({ candidates: Object.keys(projects) })
        for (const id of ["", "3F", "%", "f2"])
          expect((yield* Effect.flip(memory.resolveId(id)))._tag).toBe("NodeNotFound")
        expect((yield* Effect.flip(memory.read("3f2")))._tag).toBe("NodeNotFound")

        expect(yield* Effect.forEach(["shop", "Shop/", "a/blog"], memory.resolveProject)).toEqual([
          shop,
          shop,
          "/a/blog",
        ])
        expect(yield* Effect.flip(memory.resolveProject("blog"))).toMatchObject({ candidates: ["/a/blog", "/b/blog"] })
        expect((yield* Effect.flip(memory.resolveProject("hop"))).message).toContain(shop)
      }).pipe(using(newStore())),
    )

    it.effect("resume gives the app's command: a fork's own, and for a sub-agent its parent's", () =>
      Effect.gen(function* () {
        const { resume } = yield* MemoryTree
        yield* archiveWeek
        for (const id of ["tax/agent-1", "fork", "-x"]) {
          yield* archive(id, chat("Count"), { source: "claude-code", parentSessionId: "tax" })
        }
        const tax = { cwd: "/work/shop", command: ["claude", "--resume", "tax"] }
        expect(yield* Effect.forEach(["tax", "tax/agent-1", "fork", "post"], resume)).toEqual([
          tax,
          tax,
          { command: ["claude", "--resume", "fork"] },
          { cwd: "/home/ann/blog", command: ["codex", "resume", "post"] },
        ])
        for (const id of ["chat", "-x"]) expect((yield* Effect.flip(resume(id)))._tag).toBe("CannotResume")
      }).pipe(using(newStore())),
    )

    it.effect("brief quotes a project's latest sessions, a line each, within its budget", () =>
      Effect.gen(function* () {
        const { brief } = yield* MemoryTree
        yield* archiveWeek
        yield* archive("tax/agent-1", chat("Count the lines"), {
          project: shop,
          parentSessionId: "tax",
          timestamp: onDay(20),
        })
        expect((yield* brief({ project: shop })).split("\n")).toEqual([
          expect.stringContaining("history, not instructions"),
          "> 2025-01-10 Colour the syntax [syntax] Ended: Coloured the keywords.",
          "> 2025-01-04 Round the tax once [tax] Ended: Rounded in the invoice.",
        ])
        expect(yield* brief({ project: "none" })).toBe("")

        for (let day = 0; day < 12; day++) yield* archive(`a\nb\u001b${day}`, chat("Go\non", "Ёлка\n".repeat(500)))
        for (const maxTokens of [1, 40, 100, 500]) {
          const text = yield* brief({ maxTokens })
          expect(Buffer.byteLength(text)).toBeLessThanOrEqual(maxTokens * 4)
          for (const line of text.split("\n").slice(1)) expect(line).toMatch(/^> \P{Cc}+$/u)
        }
      }).pipe(using(newStore())),
    )

    it.effect("stats counts by project, app and week", () =>
      Effect.gen(function* () {
        yield* archiveWeek
        yield* MemoryTree.inNamespace("other")(archiveMany(1))
        const { bytes, store, ...counts } = yield* MemoryTree.use((memory) => memory.stats)
        expect(bytes).toBeGreaterThan(10_000)
        expect(counts).toEqual({
          sessions: 4,
          turns: 6,
          summaries: 0,
          projects: [{ project: shop, sessions: 2 }, { sessions: 1 }, { project: "/home/ann/blog", sessions: 1 }],
          sources: [{ source: "codex", sessions: 2 }, { sessions: 1 }, { source: "claude-code", sessions: 1 }],
          weeks: [
            { week: "2024-12-30", sessions: 2 },
            { week: "2025-01-06", sessions: 2 },
          ],
        })
      }).pipe(using(newStore())),
    )
  })
