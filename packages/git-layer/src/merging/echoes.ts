// The same work may be sent twice: to two branches, or again after a reset. If only its content shows that it arrived,
// that is a sign of one of the two sendings. The other is an echo, and the rest of it has not arrived.
import * as Effect from "effect/Effect"
import { arrivalByContent, hasSome, type View } from "./arrivals.ts"
import type { Leg } from "./routes.ts"
import type { Sending } from "./sendings.ts"
import { reversed } from "./trees.ts"

const isNamed = ({ carriersOf }: View, { sending, arrival }: Leg): boolean => carriersOf(sending).includes(arrival)

/** A later sending that has arrived took this work along, since its base had none of it. */
const wasSentAgain = Effect.fnUntraced(function* (view: View, sending: Sending, later: ReadonlyArray<Leg>) {
  const { delivery } = yield* view.contentsOf(sending)
  const successors = later.filter(
    (leg) =>
      (leg.sending.to === sending.to || isNamed(view, leg)) && view.graph.reaches(leg.sending.source, sending.source),
  )
  const lackedIt = ({ sending: next }: Leg) =>
    Effect.flatMap(view.contentsOf(next), ({ piece }) => Effect.map(hasSome(view, delivery, piece.from), (has) => !has))
  return (yield* Effect.filter(successors, lackedIt, { concurrency: "unbounded" })).length > 0
})

/** Nothing of it has arrived but what earlier sendings to other branches had too. */
const repeatsEarlier = Effect.fnUntraced(function* (
  view: View,
  { sending, tip }: Leg,
  earlier: ReadonlyArray<Sending>,
) {
  const { trees } = view
  const { piece, delivery } = yield* view.contentsOf(sending)
  const others = yield* Effect.forEach(
    earlier.filter(({ to }) => to !== sending.to),
    view.contentsOf,
  )
  const repeated = yield* Effect.filter(
    others.map((other) => other.delivery),
    (other) => Effect.map(trees.force(other, piece.from), (base) => base !== piece.from),
    { concurrency: "unbounded" },
  )
  let rest = delivery
  for (const undo of repeated.toReversed().map(reversed)) {
    rest = yield* Effect.all({ from: trees.apply(undo, rest.from), to: trees.apply(undo, rest.to) })
  }
  return repeated.length > 0 && (yield* arrivalByContent(view, sending, rest, tip)) === undefined
})

/** `earlier` and `later` are the other sendings that the branch seems to have received. */
export const isEcho = Effect.fnUntraced(function* (
  view: View,
  leg: Leg,
  earlier: ReadonlyArray<Sending>,
  later: ReadonlyArray<Leg>,
) {
  if (isNamed(view, leg)) return false
  return (yield* wasSentAgain(view, leg.sending, later)) || (yield* repeatsEarlier(view, leg, earlier))
})
