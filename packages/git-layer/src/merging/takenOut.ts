// What a branch received and no longer has. A person's edit is no removal: it simply stays.
import * as Effect from "effect/Effect"
import { isRevert } from "../repo/commitMessages.ts"
import { commitsSince, hasSome, pathsOfDelta, stepOf, touching, type View } from "./arrivals.ts"
import type { Leg } from "./routes.ts"
import { type Delta, reversed, type Worked } from "./trees.ts"

/** A part that is missing, without what has since been put back in `tree`. */
const stillOutIn = ({ trees }: View, tree: string, { from, to }: Delta): Worked<Delta> =>
  Effect.map(trees.agreed(from, to, tree), (now) => ({ from: now, to }))

/** What reverts took away. It is judged at each of them, since later edits of those lines would hide it. */
const revertedParts = Effect.fnUntraced(function* (view: View, { arrival, tip }: Leg, delivery: Delta) {
  const { trees } = view
  const reverts = commitsSince(view, arrival, tip).filter(({ message }) => isRevert(message))
  let parts: ReadonlyArray<Delta> = []
  for (const revert of reverts.length === 0
    ? []
    : yield* touching(view, reverts, yield* pathsOfDelta(view, delivery))) {
    const { from: before, to: after } = yield* stepOf(view, revert)
    const earlier = yield* Effect.forEach(parts, (part) => stillOutIn(view, after, part))
    parts = [...earlier, { from: after, to: yield* trees.agreed(after, before, yield* trees.apply(delivery, after)) }]
  }
  return parts
})

/**
 * The parts of a delivery that were taken out, each as the change that would bring it back to the branch, whose files
 * are now `tree`. With `followsDeletions`, files that an ordinary commit deleted do not count.
 */
export const takenOutOf = Effect.fnUntraced(function* (view: View, leg: Leg, tree: string, followsDeletions: boolean) {
  const { trees } = view
  const { delivery } = yield* view.contentsOf(leg.sending)
  const arrived = yield* view.workOf(leg.arrival)
  const beforeArrival: Delta = { from: arrived, to: yield* trees.apply(delivery, arrived) }
  const removed = [beforeArrival, ...(yield* revertedParts(view, leg, delivery))]
  const parts = yield* Effect.forEach(removed, (part) => stillOutIn(view, tree, part))

  const missing: Delta = { from: tree, to: yield* trees.apply(delivery, tree) }
  if (missing.to !== tree && !(yield* hasSome(view, delivery, tree))) {
    const isDeletion = (yield* trees.changes(reversed(missing))).every(({ after }) => after === undefined)
    if (!(followsDeletions && isDeletion)) parts.push(missing)
  }
  return parts.filter(({ from, to }) => from !== to)
})
