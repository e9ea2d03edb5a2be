import { expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Archivist } from "forkleaf/archivist"
import { MemoryTree } from "forkleaf/memory-tree"
import { atLeast, slow } from "../../../../test/support/effort.ts"
import { embed, testModel } from "./embedding.ts"
import { found, type NewStore, problems, using } from "./support.ts"

const Step = Schema.Struct({
  action: Schema.Literals(["grow", "grow more", "correct", "redact", "forget", "embed", "embed one", "change", "off"]),
  namespace: Schema.Literals(["a", "b"]),
  session: Schema.Literals(["p", "q"]),
})

const STEPS = 20
/** The store is closed and opened again between runs of steps. */
const run = Arbitrary.array(Arbitrary.schema(Step), { minLength: STEPS, maxLength: STEPS })
const runs = Arbitrary.array(run, { minLength: 2, maxLength: 2 })

// Each turn is one word. Each model knows another synonym for it, so a search for that finds only that model's vector.
const word = (n: number) => `word${n}x`
const synonym = (model: string, n: number) => `${model}${n}y`
const modelNamed = (name: string) =>
  testModel({ name, synonyms: Array.from({ length: STEPS * 2 }, (_, n) => [word(n), synonym(name, n)]) }).use

interface Tenant {
  model: string
  isOn: boolean
  /** Each session's turns. One that was redacted has no number. */
  sessions: Map<string, Array<{ n?: number; hasVector: boolean }>>
}

export const vectorsProperty = (newStore: NewStore) =>
  it.effect.prop(
    "has a vector for just the words that were embedded and are still there, from the current model",
    [runs],
    Effect.fnUntraced(function* ([runs]) {
      const store = newStore()
      const newTenant = (): Tenant => ({ model: "alpha", isOn: false, sessions: new Map() })
      const tenants = { a: newTenant(), b: newTenant() }
      let words = 0

      const apply = Effect.fnUntraced(function* ({ action, namespace, session }: typeof Step.Type) {
        const [memory, archivist, tenant] = [yield* MemoryTree, yield* Archivist, tenants[namespace]]
        const turns = tenant.sessions.get(session) ?? []
        const everyTurn = [...tenant.sessions.values()].flat()
        const mark = (some: typeof turns, hasVector: boolean) => some.forEach((turn) => (turn.hasVector = hasVector))

        if (action === "off") {
          tenant.isOn = false
          mark(everyTurn, false)
          return yield* memory.deleteVectors
        }
        if (action === "embed one") {
          if (tenant.isOn) mark(turns, true)
          return yield* modelNamed(tenant.model)(embed({ only: [session] }))
        }
        if (action === "embed" || action === "change") {
          if (action === "change") tenant.model = tenant.model === "alpha" ? "beta" : "alpha"
          tenant.isOn = true
          mark(everyTurn, true)
          return expect(yield* modelNamed(tenant.model)(embed())).toMatchObject({ model: tenant.model, pending: 0 })
        }
        if (action === "forget") {
          tenant.sessions.delete(session)
          return yield* Effect.andThen(memory.forget(session), memory.unforget(session))
        }
        if (action === "redact") {
          const turn = turns.findLast(({ n }) => n !== undefined)
          if (turn?.n !== undefined) yield* memory.redact(word(turn.n))
          return delete turn?.n
        }

        turns[action === "correct" ? 0 : turns.length] = { n: words++, hasVector: false }
        tenant.sessions.set(session, turns)
        const said = turns.map(({ n }) => ({ role: "user", content: n === undefined ? "[REDACTED]" : word(n) }))
        const replaces = { from: 0, to: 8e15 }
        return yield* archivist.archiveConversation({ sessionId: session, title: "Notes", turns: said }, { replaces })
      })

      const verify = Effect.fnUntraced(function* ({ model, sessions }: Tenant) {
        expect(yield* problems).toEqual([])
        for (let n = 0; n < words; n++) {
          const holders = [...sessions].filter(([, turns]) => turns.some((turn) => turn.n === n && turn.hasVector))
          expect(yield* found(synonym(model, n))).toEqual(holders.map(([session]) => session))
        }
      })

      for (const steps of runs) {
        yield* Effect.gen(function* () {
          for (const step of steps) {
            yield* MemoryTree.inNamespace(step.namespace)(apply(step))
            expect(yield* MemoryTree.inNamespace(step.namespace)(problems)).toEqual([])
          }
          for (const [name, tenant] of Object.entries(tenants)) {
            yield* verify(tenant).pipe(MemoryTree.inNamespace(name), modelNamed(tenant.model))
          }
        }).pipe(using(store))
      }
    }),
    { ...slow, arbitrary: { runs: atLeast(8), maxShrinks: 20 } },
  )
