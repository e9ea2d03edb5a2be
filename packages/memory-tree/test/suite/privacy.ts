import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { Archivist } from "forkleaf/archivist"
import { MemoryTree, Summariser } from "forkleaf/memory-tree"
import {
  archive,
  archiveMany,
  chat,
  did,
  everything,
  footprintOf,
  found,
  listed,
  problems,
  turnsOf,
  using,
  walkedSessions,
  type NewStore,
} from "./support.ts"

const password = `Tr0ub4dor "&" ёж_%`
const marker = "[REDACTED secret]"

/** It has the password in every place that holds words, and where a title and a gist are cut. */
export const archiveWith = (secret: string, sessionId = "s") =>
  Archivist.use((archivist) =>
    archivist.archiveConversation(
      {
        sessionId,
        title: `Log in with ${secret}`,
        turns: chat(`${"Plums ".repeat(38)}${secret}`, `Noted:${secret}${secret}.`),
        footprint: did({ files: [`${secret}.txt`], commands: [`login ${secret}`], branch: secret, cwd: `/${secret}` }),
      },
      { redact: false },
    ),
  )

export const privacy = (newStore: NewStore) =>
  describe("keeping things private", () => {
    it.effect("redact removes a secret from all words, keeps the session, and keeps the secret out", () =>
      Effect.gen(function* () {
        const memory = yield* MemoryTree
        yield* Effect.all([
          archiveWith(password),
          archiveMany(2),
          MemoryTree.inNamespace("other")(archiveWith(password)),
        ])
        yield* memory.seal({ force: true })
        expect(yield* memory.redact(password)).toMatchObject({ sessionIds: ["s"], namedAfterIt: [] })
        expect((yield* turnsOf("s"))[1]).toBe(`Noted:${marker}${marker}.`)

        expect([(yield* archiveWith(password)).status, (yield* archiveWith(password, "new")).status]).toEqual([
          "unchanged",
          "added",
        ])
        expect(yield* everything).not.toMatch(/Tr0u|ёж/i)
        expect([yield* found("Tr0ub4dor"), yield* found("plums"), yield* problems]).toEqual([[], ["new", "s"], []])
        expect(yield* memory.redact(Redacted.make(password))).toMatchObject({ sessionIds: [] })
        expect(yield* MemoryTree.inNamespace("other")(found("Tr0ub4dor"))).toEqual(["s"])
      }).pipe(using(newStore())),
    )

    it.effect("redact takes either line end, leaves markers whole, and refuses a scrap", () =>
      Effect.gen(function* () {
        const { redact } = yield* MemoryTree
        const said = chat("first\r\nsecond, first\nsecond", "My secret is secret, not Secret")
        yield* archive("the-secret", said)
        yield* redact("first\nsecond")
        expect(yield* redact("secret")).toMatchObject({ namedAfterIt: ["the-secret"] })
        expect((yield* archive("the-secret", said)).status).toBe("unchanged")
        expect(yield* turnsOf("the-secret")).toEqual([`${marker}, ${marker}`, `My ${marker} is ${marker}, not Secret`])
        for (const scrap of ["", "abc", "      "])
          expect(yield* Effect.flip(redact(scrap))).toMatchObject({ reason: { _tag: "InvalidInput" } })
      }).pipe(using(newStore())),
    )

    it.effect("redact reaches a summary that alone has the secret, and one that is being written", () =>
      Effect.gen(function* () {
        const memory = yield* MemoryTree
        const sealBy = (summarise) =>
          Effect.provideService(memory.seal({ force: true }), Summariser, { name: "m", summarise })
        yield* archiveMany(2)
        yield* sealBy(() => Effect.succeed("It was hunter2"))
        yield* memory.redact("hunter2")
        expect(yield* everything).not.toContain("hunter2")

        yield* archive("late", chat("It is swordfish"))
        const quoteAll = ({ children }) => children.map(({ text }) => text).join()
        yield* sealBy((request) =>
          Effect.as(
            request.children.length === 1 ? Effect.orDie(memory.redact("swordfish")) : Effect.void,
            quoteAll(request),
          ),
        )
        expect(yield* everything).not.toContain("swordfish")
      }).pipe(using(newStore())),
    )

    it.effect("a command is redacted once any copy has it so", () =>
      Effect.gen(function* () {
        const footprint = did({ commands: ["API_KEY=q7Zk2Lw9Xc4Vb8Nm1Rt6Yp3Hs5Dg0JfA make", "ls"] })
        for (const redact of [false, true, false]) {
          yield* Archivist.use((archivist) =>
            archivist.archiveConversation({ sessionId: "s", turns: chat("Build"), footprint }, { redact }),
          )
        }
        expect([yield* footprintOf("s"), yield* problems]).toEqual([
          did({ commands: ["API_KEY=[REDACTED token] make", "ls"] }),
          [],
        ])
      }).pipe(using(newStore())),
    )

    it.effect("forgetProject erases a project with its sub-agents, and a dry run only names them", () =>
      Effect.gen(function* () {
        const memory = yield* MemoryTree
        yield* archive("a", chat("Plums"), { project: "shop", footprint: did({ files: ["plums.ts"] }) })
        yield* archive("a/helper", chat("Plums"), { project: "/tmp", parentSessionId: "a" })
        yield* archive("b", chat("Pears"), { project: "workshop" })
        yield* memory.seal({ force: true })
        const sessionIds = ["a", "a/helper"]
        expect(yield* memory.forgetProject("shop", { dryRun: true })).toEqual({ sessionIds, erased: false })
        expect(yield* walkedSessions).toHaveLength(3)
        expect(yield* memory.forgetProject("shop")).toMatchObject({ sessionIds })
        expect(yield* everything).not.toMatch(/plums|"shop/i)
        expect([yield* walkedSessions, yield* listed({ file: "plums.ts" }), yield* problems]).toEqual([["b"], [], []])
        expect((yield* archive("a", chat("Plums"))).status).toBe("forgotten")
      }).pipe(using(newStore())),
    )

    it.effect("exclude keeps rules, and taking one back has every source read again", () =>
      Effect.gen(function* () {
        const memory = yield* MemoryTree
        yield* memory.setBookmarks(new Map([["file", "1"]]))
        yield* Effect.forEach(["shop", "/work/acme", "shop"], memory.exclude)
        expect([yield* memory.unexclude("none"), (yield* memory.bookmarks("")).size]).toEqual([
          ["/work/acme", "shop"],
          1,
        ])
        expect([yield* memory.unexclude("shop"), (yield* memory.bookmarks("")).size]).toEqual([["/work/acme"], 0])
        expect(yield* MemoryTree.inNamespace("other")(memory.exclusions)).toEqual([])
      }).pipe(using(newStore())),
    )
  })
