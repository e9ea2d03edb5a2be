// What became of each piece of work that was sent: the target has received it, never has, or someone took it out.
import * as Effect from "effect/Effect"
import { nameOf } from "../repo/branches.ts"
import { arrivalIn, commitsSince, hasSome, lacksSome, stepOf, type View } from "./arrivals.ts"
import { isEcho } from "./echoes.ts"
import { isAgentName } from "./history.ts"
import type { Leg, RouteOf } from "./routes.ts"
import type { Sending } from "./sendings.ts"
import { takenOutOf } from "./takenOut.ts"
import type { Delta, Worked } from "./trees.ts"

/** The branch that an agent is compared with. */
export interface Target {
  readonly name: string | undefined
  readonly commit: string
  /** Which way the work is about to go. */
  readonly kind: Sending["kind"]
  readonly routeOf: RouteOf
}

/** A sending that the target has received. */
export interface Fate {
  readonly route: ReadonlyArray<Leg>
  /** What was taken out, and has not been declined. */
  readonly out: ReadonlyArray<{ readonly id: string; readonly part: Delta }>
}

/** It went to the target, or to a branch that is gone, as that of a pull request is. */
const wasFor = ({ branches }: View, { to }: Sending, target: Target): boolean =>
  to !== undefined && (to === target.name || (!isAgentName(to) && !branches.some((branch) => nameOf(branch) === to)))

/** Signs that the commit was rewritten and not dropped: the rewriting has its author's time, or later work stood on it. */
const wasRewritten = Effect.fnUntraced(function* (view: View, sending: Sending, delivery: Delta, target: Target) {
  const time = view.graph.commits.get(sending.landing)?.epochSeconds
  const ofThatTime = commitsSince(view, sending.onto, target.commit).filter(({ epochSeconds }) => epochSeconds === time)
  for (const commit of ofThatTime) {
    const { from, to } = yield* stepOf(view, commit)
    if ((yield* lacksSome(view, delivery, from)) && !(yield* lacksSome(view, delivery, to))) return true
  }
  for (const later of view.sendings.filter((one) => one.order > sending.order && wasFor(view, one, target))) {
    if ((yield* arrivalIn(view, sending, later.onto)) && (yield* target.routeOf(later))) return true
  }
  return false
})

/** Work that left no sign in the target was never received, unless the target has other lines in place of all of its. */
const withoutSign = Effect.fnUntraced(function* (view: View, sending: Sending, target: Target, tree: string) {
  const received: Fate = { route: [], out: [] }
  if (view.sendings.some((one) => one.declined.includes(sending.id) && wasFor(view, one, target))) return received
  if (!wasFor(view, sending, target)) return undefined
  const { delivery } = yield* view.contentsOf(sending)
  if (delivery.from === delivery.to || (yield* lacksSome(view, delivery, tree))) return undefined
  if (yield* wasRewritten(view, sending, delivery, target)) return received
  // It may have been squashed with an edit of it, or dropped before that edit. Only the person knows.
  const inDoubt: Fate = { route: [], out: [{ id: sending.id, part: delivery }] }
  return inDoubt
})

/** `tree` stands for the target's files. */
const fateOf = Effect.fnUntraced(function* (view: View, sending: Sending, target: Target, tree: string) {
  const route = yield* target.routeOf(sending)
  if (route === undefined) return yield* withoutSign(view, sending, target, tree)
  const out: Array<Fate["out"][number]> = []
  for (const leg of route) {
    const now = leg === route.at(-1) ? tree : yield* view.workOf(leg.tip)
    for (const part of yield* takenOutOf(view, leg, now, target.kind === "update"))
      out.push({ id: leg.sending.id, part })
  }
  const fate: Fate = { route, out }
  return fate
})

/** The fate of each of `sendings`, which are oldest first. One that was never received has none. */
export const fatesOf: (view: View, sendings: ReadonlyArray<Sending>, target: Target) => Worked<Map<Sending, Fate>> =
  Effect.fnUntraced(function* (view, sendings, target) {
    const files = yield* view.workOf(target.commit)
    const firstLook = yield* Effect.forEach(sendings, (one) => fateOf(view, one, target, files), {
      concurrency: "unbounded",
    })
    const declined = new Set(view.sendings.flatMap((sending) => sending.declined))
    const fates = new Map<Sending, Fate>()
    // A piece that builds on one that was taken out shows as missing only once that one is put back.
    let restored = files
    for (const [index, sending] of sendings.entries()) {
      const first = firstLook[index]
      if (first === undefined) continue
      const earlier = sendings.filter((one, at) => fates.has(one) && firstLook[at]?.out.length === 0)
      const later = firstLook.slice(index + 1).flatMap((fate) => (fate?.route.length === 1 ? fate.route : []))
      if (first.route[0] !== undefined && (yield* isEcho(view, first.route[0], earlier, later))) continue
      const { delivery } = yield* view.contentsOf(sending)
      const isPlain = restored === files || first.route.length === 0 || (yield* hasSome(view, delivery, files))
      const second = isPlain ? undefined : yield* fateOf(view, sending, target, restored)
      const fate: Fate = { ...first, out: [...first.out, ...(second?.out ?? [])] }
      for (const { part } of fate.out) restored = yield* view.trees.apply(part, restored)
      fates.set(sending, { ...fate, out: fate.out.filter(({ id }) => !declined.has(id)) })
    }
    return fates
  })
