// The base of the merge between an agent and a target: the agent's files as far as the target has had them, or must never
// get them. It starts where the agent's line of commits begins, and follows what crossed that line in either direction.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Order from "effect/Order"
import { borrowed, type Crossing, merged, sent, takenIn, type Walk } from "./crossings.ts"
import { fatesOf } from "./fates.ts"
import { brings, carries, lineOf, type Question, type Sender, startOf } from "./line.ts"
import { type Failure, remembered, type Worked } from "./trees.ts"

const crossingsOf = (walk: Walk): ReadonlyArray<Worked<Crossing>> => [
  ...[...walk.fates].flatMap(([sending, fate]) => (carries(walk, sending) ? [sent(walk, sending, fate)] : [])),
  ...walk.view.sendings.filter((sending) => brings(walk, sending)).map((sending) => takenIn(walk, sending)),
  ...walk.commits.flatMap(({ parents: [ours = "", ...others] }, at) =>
    at === 0 ? [] : others.map((theirs) => merged(walk, at, ours, theirs)),
  ),
]

const inOrder = Order.combine(
  Order.mapInput(Order.Number, ({ at }: Crossing) => Math.max(at, 0)),
  Order.mapInput(Order.Number, ({ order }: Crossing) => order),
)

/** Gives the base as a tree, and the sendings whose work was taken out. */
export const findBase = Effect.fnUntraced(function* (question: Question, agent: Sender) {
  const { view, target } = question
  const takenOut = new Set<string>()
  const baseOf: Walk["baseOf"] = yield* remembered(
    Effect.fnUntraced(function* (sender: Sender): Effect.fn.Return<string, Failure> {
      const line = lineOf(question, sender)
      const outward = view.sendings.filter((sending) => sending.from === sender.name || carries(line, sending))
      const walk: Walk = { ...line, fates: yield* fatesOf(view, outward, target), baseOf, takenOut }
      const crossings = yield* Effect.all(crossingsOf(walk), { concurrency: "unbounded" })
      let base = yield* borrowed(walk, startOf(line))
      for (const { advance } of Arr.sort(crossings, inOrder)) base = yield* advance(base)
      return base
    }),
  )
  return { tree: yield* baseOf(agent), takenOut: [...takenOut] }
})
