import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import {
  archive,
  archiveMany,
  chat,
  exported,
  found,
  type NewStore,
  problems,
  summaryText,
  using,
  walk,
} from "./support.ts"

const damage = [
  "DELETE FROM forkleaf_nodes WHERE session_id = 's1'",
  "DELETE FROM forkleaf_nodes WHERE level = 1",
  "UPDATE forkleaf_nodes SET parent_id = NULL WHERE session_id = 's1'",
  "UPDATE forkleaf_nodes SET parent_id = id WHERE level = 1",
  "UPDATE forkleaf_nodes SET summary = '' WHERE level = 1",
  "DELETE FROM forkleaf_parts WHERE leaf = 2",
  "UPDATE forkleaf_parts SET turns = replace(turns, 'Here', 'Hare')",
  "UPDATE forkleaf_parts SET turns = '[1'",
  "DELETE FROM forkleaf_chunks",
  "DELETE FROM forkleaf_segments",
  "DELETE FROM forkleaf_pages",
  "UPDATE forkleaf_pages SET data = substr(data, 3)",
]

export const upkeep = (newStore: NewStore) =>
  describe("upkeep", () => {
    it.effect("forget takes a session and its sub-agents from leaves, index and summaries, until it is undone", () =>
      Effect.gen(function* () {
        const memory = yield* MemoryTree
        const { chunkId } = yield* archive("parent", chat("The quokka plan"))
        yield* archive("child", chat("Count each quokka"), { parentSessionId: "parent" })
        yield* memory.seal({ force: true })
        yield* archive("grandchild", chat("One quokka"), { parentSessionId: "child" })
        yield* archive("parent/namesake", chat("Unrelated"))
        yield* memory.seal({ force: true })
        yield* memory.setBookmarks(
          new Map([
            ["sync:é", "1"],
            ["other", "2"],
          ]),
        )
        expect(yield* memory.bookmarks("sync:")).toEqual(new Map([["sync:é", "1"]]))

        expect((yield* memory.forget(chunkId)).sessionIds).toEqual(["parent", "child", "grandchild"])
        const nodes = yield* walk
        expect(nodes.map((node) => node.kind)).toEqual(["summary", "summary", "leaf"])
        expect(JSON.stringify([nodes, yield* Effect.forEach(nodes, (node) => summaryText(node.id))])).not.toContain(
          "quokka",
        )
        expect([yield* found("quokka"), yield* problems]).toEqual([[], []])
        expect((yield* Effect.flip(memory.read(chunkId)))._tag).toBe("NodeNotFound")
        expect((yield* archive("child", chat("Again"))).status).toBe("forgotten")
        expect((yield* archive("late", chat("New"), { parentSessionId: "grandchild" })).status).toBe("forgotten")

        expect((yield* memory.unforget("parent")).sessionIds.toSorted()).toEqual([
          "child",
          "grandchild",
          "late",
          "parent",
        ])
        expect(yield* memory.bookmarks("")).toEqual(new Map())
        expect((yield* archive("child", chat("Again"))).status).toBe("added")
      }).pipe(using(newStore())),
    )

    it.effect("an imported tombstone never removes words", () =>
      Effect.gen(function* () {
        const memory = yield* MemoryTree
        yield* archive("kept", chat("Words"))
        expect([
          yield* memory.importTombstone({ sessionId: "kept" }),
          yield* memory.importTombstone({ sessionId: "gone" }),
        ]).toEqual([false, true])
        expect(yield* exported).toMatchObject([
          { sessionId: "kept" },
          { sessionId: "gone", forgotten: true, turns: [] },
        ])
      }).pipe(using(newStore())),
    )

    it.effect("namespaces share nothing, and one can be erased whole", () =>
      Effect.gen(function* () {
        const memory = yield* MemoryTree
        const other = MemoryTree.inNamespace("other")
        const [{ chunkId }] = yield* Effect.all(
          [archive("s", chat("My otter")), other(archive("s", chat("Their otter")))],
          { concurrency: 2 },
        )
        yield* other(memory.forget("x"))
        expect((yield* Effect.flip(other(memory.read(chunkId))))._tag).toBe("NodeNotFound")
        expect((yield* archive("x", chat("Mine"))).status).toBe("added")
        const nobody = MemoryTree.inNamespace(undefined as never)
        expect((yield* Effect.flip(nobody(found("otter")))).reason._tag).toBe("InvalidInput")
        yield* other(memory.eraseNamespace)
        expect([yield* other(exported), yield* other(problems), yield* found("otter")]).toEqual([[], [], ["s"]])
      }).pipe(using(newStore(), { namespace: "mine" })),
    )

    it.effect.each(damage)("check fails, and nothing crashes, after: %s", (statement) => {
      const store = newStore()
      return Effect.gen(function* () {
        const memory = yield* MemoryTree
        yield* archiveMany(3)
        yield* memory.seal({ force: true })
        store.tamper(statement)
        expect(yield* problems).not.toEqual([])
        const uses = [
          found("topics1x"),
          exported,
          archive("s1", chat("More")),
          memory.seal({ force: true }),
          memory.forget("s2"),
        ]
        for (const use of uses) yield* Effect.ignore(use as Effect.Effect<unknown, unknown>)
      }).pipe(using(store))
    })

    it.effect("unreadable turns are a typed error", () => {
      const store = newStore()
      return Effect.gen(function* () {
        yield* archiveMany(1)
        store.tamper("UPDATE forkleaf_parts SET turns = '[1]'")
        expect(yield* Effect.flip(found("topics0x"))).toMatchObject({ _tag: "StoreError", reason: { _tag: "Damaged" } })
        expect(yield* Effect.flip(archiveMany(1))).toMatchObject({
          _tag: "SinkError",
          kind: "Unusable",
          cause: { _tag: "StoreError" },
        })
      }).pipe(using(store))
    })
  })
