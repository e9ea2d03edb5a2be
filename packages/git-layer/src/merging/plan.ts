// What a transfer would do. `diff` shows it, `transfer` carries it out, and `status` and `remove` ask whether it is empty.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { diffTrees, pathsOf, readFiles } from "../repo/objects.ts"
import type { View } from "./arrivals.ts"
import { compare, type Known, type Outcome, type Side } from "./comparison.ts"
import type { History } from "./history.ts"
import { landingOn } from "./line.ts"
import { MARKER } from "./mergeTrees.ts"
import type { Sending } from "./sendings.ts"
import type { Worked } from "./trees.ts"

interface Plan {
  /** The merge that brings back what was taken out, and the one that leaves it out. Usually they are the same. */
  readonly again: Outcome
  readonly onlyNew: Outcome
  /** The files in which the agent still has work that was taken out, and the sendings that it went with. */
  readonly takenOut: ReadonlyArray<string>
  readonly sendingsOut: ReadonlyArray<string>
  /** The files that an update left in conflict, and that nobody has touched since. */
  readonly unsettled: ReadonlyArray<string>
  /** The work of the target and of the agent, as trees. */
  readonly had: string
  readonly offered: string
  readonly hasReceived: (sending: Sending) => Worked<boolean>
}

/** A transfer that has gone through since shows that someone settled the conflict. */
const unsettledIn = Effect.fnUntraced(function* (view: View, at: string) {
  const { graph, trees, sendings } = view
  const line = graph.lineTo(at)
  const paths: Array<string> = []
  for (const update of sendings.filter(({ kind, base, conflicts }) => kind === "update" && (!base || conflicts[0]))) {
    const commit = line[landingOn({ view, commits: line }, update)]?.commit
    const hasPassed = (source: string) => graph.reaches(source, commit ?? "")
    if (commit === undefined || sendings.some(({ kind, source }) => kind === "transfer" && hasPassed(source))) continue
    const changed = pathsOf(yield* trees.changes({ from: graph.treeOf(update.landing), to: graph.treeOf(at) }))
    paths.push(...Arr.difference((yield* view.contentsOf(update)).conflicts, changed))
  }
  return Arr.dedupe(paths)
})

export const planTransfer = Effect.fnUntraced(function* (history: History, agent: Known, at: string, target: Side) {
  const { trees } = history
  const { view, baseFor, mergeOn, ...sides } = yield* compare(history, agent, at, target, "transfer")
  const base = yield* baseFor()
  const again = yield* mergeOn(base.tree)
  const unsettled = yield* unsettledIn(view, at)
  const plan: Plan = { again, onlyNew: again, takenOut: [], sendingsOut: [], unsettled, ...sides }
  if (base.takenOut.length === 0) return plan

  const withAll = (yield* baseFor({ onlyNew: true })).tree
  // Nobody is asked about work that the agent has itself undone.
  const wanted = yield* mergeOn(yield* trees.agreed(withAll, base.tree, sides.offered))
  const differing = pathsOf(yield* trees.changes({ from: again.tree, to: wanted.tree }))
  const inBoth = Arr.intersection(again.conflicts, wanted.conflicts)
  const takenOut = Arr.difference(Arr.dedupe([...differing, ...again.conflicts, ...wanted.conflicts]), inBoth)
  if (takenOut.length === 0) return plan
  return { ...plan, onlyNew: yield* mergeOn(withAll), takenOut, sendingsOut: base.takenOut } satisfies Plan
})

/** Those of the `conflicts` that come from leaving the project's commits behind. */
export const needingCommits = Effect.fnUntraced(function* (
  history: History,
  agent: Known,
  at: string,
  target: Side,
  conflicts: ReadonlyArray<string>,
) {
  const { baseFor, mergeOn } = yield* compare(history, agent, at, target, "transfer")
  const withCommits = yield* mergeOn((yield* baseFor({ isWithheld: () => false })).tree)
  return Arr.difference(conflicts, withCommits.conflicts)
})

/** The files that a merge would give the markers of an earlier update. */
export const filesWithMarkers = Effect.fnUntraced(function* ({ repo }: History, had: string, { tree }: Outcome) {
  // A lock file often has the attribute -diff, and still gets markers.
  const suspects = had === tree ? [] : yield* diffTrees(repo, had, tree, ["--text", `-G${MARKER}`])
  const files = yield* readFiles(
    repo,
    suspects.flatMap(({ path, after }) => (after === undefined ? [] : [{ path, ...after }])),
  )
  return pathsOf(files.filter(({ text }) => new RegExp(MARKER, "m").test(text)))
})
