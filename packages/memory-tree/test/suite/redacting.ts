import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Archivist } from "forkleaf/archivist"
import { MemoryTree } from "forkleaf/memory-tree"
import { archive, at, chat, exported, found, type NewStore, problems, summaryText, turnsOf, using } from "./support.ts"

export const secret = "q7Zk2Lw9Xc4Vb8Nm1Rt6Yp3Hs5Dg0JfA"
const other = secret.split("").reverse().join("")
const hidden = "API_KEY=[REDACTED token]"

export const save = (redact: boolean, said: Array<string>, details = {}) =>
  Archivist.use((archivist) =>
    archivist.archiveConversation({ sessionId: "s", turns: chat(...said), ...details }, { redact }),
  ).pipe(Effect.map(({ status }) => status))

export const redacting = (newStore: NewStore) =>
  describe("a turn that is archived with and without redaction", () => {
    it.effect("loses its secret everywhere, keeps its time, and does not get the secret back", () =>
      Effect.gen(function* () {
        const memory = yield* MemoryTree
        const said = [`API_KEY=${secret}`, "ok"]
        const title = `Set API_KEY=${secret}`
        yield* save(false, said, { title, timestamp: at("1960-01-01") })
        const { newSummaryIds } = yield* memory.seal({ force: true })
        expect([yield* save(true, said, { title }), yield* save(false, said, { title })]).toEqual([
          "updated",
          "unchanged",
        ])
        expect(yield* exported).toMatchObject([
          { title: `Set ${hidden}`, timestamp: at("1960-01-01"), turns: chat(hidden, "ok") },
        ])
        expect(JSON.stringify([yield* summaryText(newSummaryIds[0]!), yield* memory.frontier()])).not.toContain("q7Zk")
        expect([yield* found(secret), yield* problems]).toEqual([[], []])
      }).pipe(using(newStore())),
    )

    it.effect("is stored once as the session grows, whichever way each copy comes", () =>
      Effect.gen(function* () {
        const states = [
          [`API_KEY=${secret}`, `Use API_KEY=${secret.slice(0, 2)}`],
          [`API_KEY=${secret}`, `Use API_KEY=${secret.slice(0, 24)}`],
          [`API_KEY=${secret}`, `Use API_KEY=${secret} and`],
          [`API_KEY=${secret}`, `Use API_KEY=${secret} and restart`, `API_KEY=${other}`],
        ]
        for (let ways = 0; ways < 16; ways++) {
          const details = { sessionId: `s${ways}` }
          const copies = states.map((said, step) => save((ways >> step) % 2 === 1, said, details))
          yield* Effect.all(ways % 3 === 0 ? copies.toReversed() : copies)
          expect(yield* turnsOf(details.sessionId)).toHaveLength(3)
          yield* save(true, states[3]!, details)
          expect(yield* turnsOf(details.sessionId)).toEqual([hidden, `Use ${hidden} and restart`, hidden])
        }
        expect(yield* problems).toEqual([])
      }).pipe(using(newStore())),
    )

    it.effect("takes today's redaction in place of an earlier one that hid too much and too little", () =>
      Effect.gen(function* () {
        const name = "the-name-of-a-plain-setting"
        yield* archive("s", chat(`Read [REDACTED token]. API_KEY=${secret}`, "See db://u:[REDACTED password]@h"))
        expect(yield* save(true, [`Read ${name}. API_KEY=${secret}`, "See db://u:$PASS@h"])).toBe("updated")
        expect(yield* turnsOf("s")).toEqual([`Read ${name}. ${hidden}`, "See db://u:$PASS@h"])
      }).pipe(using(newStore())),
    )

    it.effect("takes a marker that reaches further than the stored one", () =>
      Effect.gen(function* () {
        const url = (rest: string) => `https://h/?a=[REDACTED token]${rest}&b=[REDACTED token]`
        yield* Effect.all([archive("s", chat(url("==!x"))), archive("s", chat(url("")))])
        expect(yield* turnsOf("s")).toEqual([url("")])
      }).pipe(using(newStore())),
    )

    it.effect.each([
      ["[REDACTED token]", "thanks"],
      ["thanks", "[REDACTED token]"],
      ["Use [REDACTED token] now", "Use redis now"],
      [`API_KEY=${secret}`, `API_KEY=${other}`],
      [`${hidden} is old, ${hidden}`, `${hidden} is new, ${hidden}`],
      ["a=[REDACTED token]&n=1&b=[REDACTED token]", "a=[REDACTED token]&n=2&b=[REDACTED token]"],
    ])("is not mistaken for another: %s, then %s", ([first, second]) =>
      Effect.gen(function* () {
        yield* Effect.all([archive("s", chat(first!)), archive("s", chat(second!))])
        expect(yield* turnsOf("s")).toEqual([first, second])
      }).pipe(using(newStore())),
    )
  })
