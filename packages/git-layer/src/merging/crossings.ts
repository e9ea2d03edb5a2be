// What each thing that crossed an agent's line of commits does to the base.
import * as Effect from "effect/Effect"
import { emptyTree } from "../repo/objects.ts"
import { arrivalIn } from "./arrivals.ts"
import type { Fate } from "./fates.ts"
import { isAgentName } from "./history.ts"
import {
  commitsOfGiver,
  isRewritten,
  isStart,
  landingOn,
  lastReached,
  type Line,
  type Sender,
  startOf,
} from "./line.ts"
import type { Sending } from "./sendings.ts"
import { type Delta, reversed, type Worked } from "./trees.ts"

/** It happened at the commit with the index `at`. Several at one commit go by their `order`. */
export interface Crossing {
  readonly at: number
  readonly order: number
  readonly advance: (base: string) => Worked<string>
}

export interface Walk extends Line {
  /** What became of the sendings that took work of this line. */
  readonly fates: ReadonlyMap<Sending, Fate>
  /** The same question about another line. */
  readonly baseOf: (sender: Sender) => Worked<string>
  /** Collects the sendings whose work was taken out. */
  readonly takenOut: Set<string>
}

const withoutTakenOut = Effect.fnUntraced(function* (walk: Walk, { out }: Fate, tree: string) {
  for (const { id, part } of out) {
    walk.takenOut.add(id)
    if (!walk.onlyNew) tree = yield* walk.view.trees.apply(reversed(part), tree)
  }
  return tree
})

/** A commit that is not the agent's may hold the agent's own work, come back by a merge or a rebase. That still has to go. */
export const borrowed = Effect.fnUntraced(function* (walk: Walk, commit: string) {
  const { view, sender, fates } = walk
  let tree = yield* view.workOf(commit)
  for (const sending of view.sendings.filter(({ from }) => from === sender.name).toReversed()) {
    const fate = fates.get(sending)
    const isInDoubt = fate === undefined ? !walk.isTargets(commit) : fate.out.length > 0
    if (!isInDoubt || (yield* arrivalIn(view, sending, commit)) === undefined) continue
    const { piece } = yield* view.contentsOf(sending)
    tree = yield* fate ? withoutTakenOut(walk, fate, tree) : view.trees.apply(reversed(piece), tree)
  }
  return tree
})

/** Work that went out, and that the target has received. */
export const sent = Effect.fnUntraced(function* (walk: Walk, sending: Sending, fate: Fate) {
  const { view, commits, sender } = walk
  const { trees } = view
  const at = lastReached(walk, sending.source)
  const { piece } = yield* view.contentsOf(sending)
  // Of another agent's sending, only the commits that it shares with this line count.
  const carried = isRewritten(walk, sending) ? piece.to : yield* view.workOf(commits[at]?.commit ?? sending.source)
  const received: Delta = { from: piece.from, to: yield* withoutTakenOut(walk, fate, carried) }
  const isInStart = at <= 0 && (yield* arrivalIn(view, sending, startOf(walk))) !== undefined

  const advance = Effect.fnUntraced(function* (base: string) {
    // The agent has started again from a commit that got this work, and that may have edited or deleted it since.
    if (isInStart)
      return yield* trees.agreed(base, yield* trees.apply(received, base), yield* view.workOf(sender.commit))
    let next = yield* trees.force(received, base)
    // A later sending passed on only what was not in its own base.
    for (const leg of fate.route.slice(1)) {
      next = yield* trees.force({ from: (yield* view.contentsOf(leg.sending)).piece.from, to: next }, base)
    }
    return next
  })
  const crossing: Crossing = { at, order: sending.order, advance }
  return crossing
})

/** Adds to a base the part of another agent's sending that the target has too. */
const sharedPartOf = Effect.fnUntraced(function* (walk: Walk, sending: Sending, piece: Delta) {
  const { trees } = walk.view
  const until = Math.min(sending.order, walk.sender.until)
  const baseAt = (name: string | undefined, commit: string) => walk.baseOf({ name, commit, tip: commit, until })
  const shared = yield* baseAt(sending.from, sending.source)
  const inherited = yield* baseAt(undefined, commitsOfGiver(walk.view, sending)[0]?.commit ?? sending.source)
  // It must have been sent, and must be the giver's own. What the two have in common, the base knows better.
  return Effect.fnUntraced(function* (base: string) {
    const withSent = yield* trees.force({ from: piece.from, to: shared }, base)
    return yield* trees.agreed(base, withSent, yield* trees.force({ from: inherited, to: shared }, base))
  })
})

/** Work that came in by an update or a transfer. */
export const takenIn = Effect.fnUntraced(function* (walk: Walk, sending: Sending) {
  const { view, target, sender } = walk
  const landedAt = landingOn(walk, sending)
  const { piece } = yield* view.contentsOf(sending)
  const isTargets = sending.from === target.name || walk.isTargets(sending.source)
  const isWithheld = target.kind === "transfer" && !isAgentName(sending.from)
  // Where the project's commits meet the agent's own work, that work must still go.
  const addAll = (base: string) => view.trees[isTargets ? "force" : "apply"](piece, base)
  const add = isTargets || isWithheld ? addAll : yield* sharedPartOf(walk, sending, piece)

  const advance = Effect.fnUntraced(function* (base: string) {
    const next = yield* add(base)
    // The worker has squashed or dropped the commit, so only what it still has counts.
    return landedAt > 0 ? next : yield* view.trees.agreed(base, next, yield* view.workOf(sender.commit))
  })
  const at = landedAt > 0 ? landedAt : lastReached(walk, sending.onto)
  const crossing: Crossing = { at, order: sending.order, advance }
  return crossing
})

/** Work that came in by `git merge`. */
export const merged = Effect.fnUntraced(function* (walk: Walk, at: number, ours: string, theirs: string) {
  const { graph, trees } = walk.view
  const isBorrowed = (commit: string) => graph.lineTo(commit, (one) => isStart(walk, one)).length <= 1
  const sharedOf = (commit: string) =>
    isBorrowed(commit) ? borrowed(walk, commit) : walk.baseOf({ ...walk.sender, name: undefined, commit, tip: commit })
  const had = graph.mergeBase(ours, theirs)
  const delta = { from: had === undefined ? emptyTree(ours) : yield* sharedOf(had), to: yield* sharedOf(theirs) }
  const isWithheld = isBorrowed(theirs) && !walk.isTargets(theirs)
  const crossing: Crossing = {
    at,
    order: -Infinity,
    advance: (base) => trees[isWithheld ? "apply" : "force"](delta, base),
  }
  return crossing
})
