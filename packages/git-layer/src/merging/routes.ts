// How work reached a branch: directly, or inside a later sending, as a child's does in its parent's transfer.
import * as Effect from "effect/Effect"
import { arrivalByName, arrivalIn, type View } from "./arrivals.ts"
import { isAgentName } from "./history.ts"
import type { Sending } from "./sendings.ts"
import { remembered, type Worked } from "./trees.ts"

/** One stage of the way: the sending arrived at that commit, in the history of `tip`. */
export interface Leg {
  readonly sending: Sending
  readonly arrival: string
  readonly tip: string
}

export type RouteOf = (sending: Sending) => Worked<ReadonlyArray<Leg> | undefined>

/** An update passes on all that its source has. A transfer passes on what agents gave it, and nothing of the project's. */
const canPassOn = (first: Sending, next: Sending): boolean =>
  next.order > first.order && next.to !== first.from && (next.kind === "update" || isAgentName(first.to))

/** A person may squash or pick what went to a branch of the project. What went to an agent leaves it only by name. */
const legTo = Effect.fnUntraced(function* (view: View, sending: Sending, name: string | undefined, tip: string) {
  const mayBeCopied = sending.to === name || !isAgentName(sending.to)
  const arrival = mayBeCopied ? yield* arrivalIn(view, sending, tip) : arrivalByName(view, sending, tip)
  const leg: Leg | undefined = arrival === undefined ? undefined : { sending, arrival, tip }
  return leg
})

/** The ways to one branch. */
export const routesTo = Effect.fnUntraced(function* (view: View, name: string | undefined, tip: string) {
  const routeOf: RouteOf = yield* remembered(
    Effect.fnUntraced(function* (sending: Sending) {
      const direct = yield* legTo(view, sending, name, tip)
      if (direct !== undefined) return [direct]
      for (const next of view.sendings.filter((one) => canPassOn(sending, one))) {
        const hadIt = arrivalByName(view, sending, next.onto) !== undefined
        const leg = hadIt ? undefined : yield* legTo(view, sending, next.from, next.source)
        const rest = leg && (yield* routeOf(next))
        if (leg && rest) return [leg, ...rest]
      }
      return undefined
    }),
  )
  return routeOf
})
