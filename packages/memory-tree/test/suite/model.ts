import { expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { MemoryTree } from "forkleaf/memory-tree"
import { atLeast, slow } from "../../../../test/support/effort.ts"
import {
  archive,
  did,
  everything,
  footprintOf,
  found,
  listed,
  type NewStore,
  onDay,
  problems,
  turnsOf,
  using,
  walkedSessions,
} from "./support.ts"

const Step = Schema.Struct({
  action: Schema.Literals([
    "grow",
    "grow big",
    "lengthen",
    "older copy",
    "window",
    "seal",
    "rebuild",
    "forget",
    "forget project",
    "unforget",
    "redact",
    "exclude",
  ]),
  namespace: Schema.Literals(["a", "b"]),
  session: Schema.Literals(["p", "q", "r", "s"]),
})

/** The store is closed and opened again between runs of steps. */
const runs = Arbitrary.array(Arbitrary.array(Arbitrary.schema(Step), { minLength: 10, maxLength: 25 }), {
  minLength: 3,
  maxLength: 3,
})

interface Session {
  /** The conversation as its source has it. */
  said: Array<{ role: string; content: string }>
  stored: Array<string>
  /** It edits a file for each word that it says. */
  files: Array<string>
  forgotten: boolean
}

export const model = (newStore: NewStore) =>
  it.effect.prop(
    "agrees with a simple model over random archiving, sealing, forgetting, redacting, excluding and reopening",
    [runs],
    Effect.fnUntraced(function* ([runs]) {
      const store = newStore()
      const sessions = new Map<string, Session>()
      const words: Array<string> = []
      const secrets = { a: new Set<string>(), b: new Set<string>() }
      const rules = { a: new Set<string>(), b: new Set<string>() }
      const projectOf = (session: string) => (session < "r" ? "one" : "two")
      const forgotten = () => ({ said: [], stored: [], files: [], forgotten: true })

      const apply = Effect.fnUntraced(function* ({ action, namespace, session }: typeof Step.Type) {
        const memory = yield* MemoryTree
        const state = sessions.get(namespace + session) ?? { said: [], stored: [], files: [], forgotten: false }
        sessions.set(namespace + session, state)
        if (action === "seal") return yield* memory.seal({ force: session !== "p" })
        if (action === "rebuild") return yield* memory.seal({ rebuild: true, force: session !== "p" })
        if (action === "redact") {
          // The session's own first word, or one that is yet to be said.
          const secret = /word\d+x/.exec(state.stored[0] ?? "")?.[0] ?? `word${words.length}x`
          secrets[namespace].add(secret)
          return yield* memory.redact(secret)
        }
        if (action === "exclude") {
          if (rules[namespace].delete(session)) return yield* memory.unexclude(session)
          rules[namespace].add(session)
          return yield* memory.exclude(session)
        }
        if (action === "forget project") {
          for (const other of ["p", "q", "r", "s"].filter((other) => projectOf(other) === projectOf(session))) {
            const known = sessions.get(namespace + other)
            if (known?.stored.length) Object.assign(known, forgotten())
          }
          return yield* memory.forgetProject(projectOf(session))
        }
        if (action === "forget") Object.assign(state, forgotten())
        if (action === "forget") return yield* memory.forget(session)
        if (action === "unforget" && state.forgotten) Object.assign(state, { said: [], forgotten: false })
        if (action === "unforget") return yield* memory.unforget(session)

        if (action !== "older copy" || state.said.length === 0) {
          const word = `word${words.length}x`
          words.push(word)
          const last = action === "lengthen" ? state.said.pop() : undefined
          const padding = action === "grow big" ? "pad ".repeat(20_000) : ""
          state.said.push({
            role: last?.role ?? (words.length % 2 ? "user" : "assistant"),
            content: `${last?.content ?? padding} ${word}`,
          })
        }
        const copy =
          action === "window"
            ? state.said.slice(-2)
            : action === "older copy"
              ? state.said.slice(0, Math.ceil(state.said.length / 2))
              : state.said
        const files = copy.flatMap(({ content }) => content.match(/word\d+x/g)!.map((word) => `${word}.ts`))
        const details = {
          project: projectOf(session),
          footprint: did({ files }),
          timestamp: onDay((words.length * 7) % 31),
        }
        const { status } = yield* archive(session, copy, details)
        const isOld = action === "older copy"
        expect(status).toBe(
          state.forgotten ? "forgotten" : state.stored.length === 0 ? "added" : isOld ? "unchanged" : "updated",
        )
        if (state.forgotten) return
        state.stored = state.said.map((turn) => turn.content)
        state.files.push(...files)
      })

      const verify = Effect.fnUntraced(function* (namespace: string) {
        const hide = (text: string) =>
          text.replace(/word\d+x/g, (word) => (secrets[namespace].has(word) ? "[REDACTED secret]" : word))
        const storedIn = (session: string) => sessions.get(namespace + session)?.stored.map(hide) ?? []
        const live = ["p", "q", "r", "s"].filter((session) => storedIn(session).length > 0)
        expect([yield* walkedSessions, yield* problems]).toEqual([live, []])
        for (const session of live) expect(yield* turnsOf(session)).toEqual(storedIn(session))
        for (const session of live) {
          const files = [...new Set(sessions.get(namespace + session)!.files.map(hide))]
          expect(yield* footprintOf(session)).toEqual(did({ files }))
        }
        expect(yield* MemoryTree.use((memory) => memory.exclusions)).toEqual(
          [...rules[namespace]].toSorted((a, b) => a.localeCompare(b)),
        )
        const readable = yield* everything
        for (const word of words) {
          const holders = live.filter((session) => storedIn(session).some((content) => content.includes(word)))
          const [bySearch, byFile] = [yield* found(word), yield* listed({ file: `${word}.ts` })]
          expect([bySearch, byFile, readable.includes(word)]).toEqual([holders, holders, holders.length > 0])
        }
      })

      for (const steps of runs) {
        yield* Effect.gen(function* () {
          for (const step of steps) yield* MemoryTree.inNamespace(step.namespace)(apply(step))
          for (const namespace of ["a", "b"]) yield* MemoryTree.inNamespace(namespace)(verify(namespace))
        }).pipe(using(store))
      }
    }),
    { ...slow, arbitrary: { runs: atLeast(12), maxShrinks: 20 } },
  )
