import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Archivist } from "forkleaf/archivist"
import { makeAgentId } from "forkleaf/core"
import { MemoryTree } from "forkleaf/memory-tree"
import { archive, at, chat, exported, type NewStore, problems, using, walkedSessions } from "./support.ts"

const agent = (parent: string | undefined, nonce: number) => makeAgentId(parent, at("2026-03-10T09:00:00Z"), nonce)
const speak = (id: string, parentSessionId?: string) =>
  Effect.map(archive(id, chat("Words"), { parentSessionId }), ({ status }) => status)
const keepSilent = (id: string, parentSessionId: string) => archive(id, [], { parentSessionId })
const forget = (id: string) => MemoryTree.use((memory) => Effect.map(memory.forget(id), (report) => report.sessionIds))

export const lineage = (newStore: NewStore) =>
  describe("forget reaches descendants", () => {
    it.effect("through agents that were never stored, now and later, until it is undone", () =>
      Effect.gen(function* () {
        const root = agent(undefined, 1)
        const middle = agent(agent(root, 2), 3)
        const strangers = [`${root}-notes`, `${root}/x`, agent(agent(undefined, 9), 2)]
        yield* speak(agent(middle, 4), middle)
        yield* speak("renamed", middle)
        for (const id of strangers) yield* speak(id)
        yield* speak("a stranger's child", `${root}-draft`)

        expect(yield* forget(root)).toEqual([agent(middle, 4), "renamed"])
        expect(yield* walkedSessions).toEqual([...strangers, "a stranger's child"].sort())
        expect(yield* speak(agent(middle, 5), middle)).toBe("forgotten")
        yield* MemoryTree.use((memory) => memory.unforget(root))
        expect([yield* speak(agent(middle, 5), middle), yield* speak("renamed", middle)]).toEqual(["added", "added"])
      }).pipe(using(newStore())),
    )

    it.effect("through sessions that never spoke, in the store and in a copy of it", () =>
      Effect.gen(function* () {
        const memory = yield* MemoryTree
        yield* speak("root")
        yield* keepSilent("quiet", "root")
        yield* keepSilent("quieter", "quiet")
        yield* keepSilent("childless", "root")
        yield* speak("leaf", "quieter")
        yield* speak("root/other/leaf", "root/other")
        // Lifting a tombstone clears the bookmarks, and must not take the links with them.
        yield* Effect.andThen(memory.forget("x"), memory.unforget("x"))
        expect(yield* memory.bookmarks("")).toEqual(new Map())

        const lines = yield* exported
        expect(lines.flatMap((line) => (line.turns.length === 0 ? line.sessionId : [])).sort()).toEqual([
          "quiet",
          "quieter",
        ])
        const inCopy = MemoryTree.inNamespace("copy")
        for (const line of lines) yield* inCopy(Archivist.use((archivist) => archivist.archiveConversation(line)))
        expect(yield* inCopy(forget("root"))).toEqual(["root", "leaf"])
        expect(yield* forget("root")).toEqual(["root", "leaf"])
        expect([yield* speak("late", "childless"), yield* problems]).toEqual(["forgotten", []])
      }).pipe(using(newStore())),
    )

    it.effect("that know their parent only by its thread's UUID", () =>
      Effect.gen(function* () {
        const thread = "0199a213-81c0-7800-8aa1-bbab2a035a53"
        yield* speak(`root/${thread}`, "root")
        yield* speak(`${thread}/deep`, thread)
        yield* speak("root/helper", "root")
        yield* speak("helper/own", "helper")
        expect(yield* forget("root")).toEqual([`root/${thread}`, `${thread}/deep`, "root/helper"])
        expect(yield* speak(`${thread}/late`, thread)).toBe("forgotten")
      }).pipe(using(newStore())),
    )

    it.effect("that arrive together, the youngest first, and ends at a circle", () =>
      Effect.gen(function* () {
        yield* forget("root")
        const statuses = yield* Effect.all([speak("c", "b"), speak("b", "a"), speak("a", "root")], { concurrency: 3 })
        expect(statuses).toEqual(["forgotten", "forgotten", "forgotten"])
        yield* Effect.all([speak("hen", "egg"), speak("egg", "hen")])
        expect(yield* forget("egg")).toEqual(["hen", "egg"])
      }).pipe(using(newStore())),
    )
  })
