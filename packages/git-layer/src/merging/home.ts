// Where an agent's work is at home, and what of it is not there yet. Everything that asks that, asks here.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { ancestorsOf } from "#core/family/agentId"
import { type Branch, HEADS, isAgent, isLive, nameOf } from "../repo/branches.ts"
import { pathsOf } from "../repo/objects.ts"
import { firstWorkOf, originOf, USUAL_BRANCHES } from "../repo/origins.ts"
import type { Known, Side } from "./comparison.ts"
import { type History, isAgentName } from "./history.ts"
import { planTransfer } from "./plan.ts"

/** A branch of the project by its name, or its copy on a remote if that is ahead, as after a merged pull request. */
const newestNamed = ({ branchesNamed, graph }: History, name: string): Branch | undefined => {
  const named = branchesNamed(name)
  const local = named.find(({ ref }) => ref.startsWith(HEADS)) ?? named[0]
  return named.find(({ commit }) => commit !== local?.commit && graph.reaches(commit, local?.commit ?? "")) ?? local
}

/** The branch of the project that the agent follows: the last that it was updated from, or else where its root started. */
export const trunkOf = (history: History, { births, commit }: Known): Branch | undefined => {
  const updates = history.sendings.filter(
    ({ kind, from, landing }) => kind === "update" && !isAgentName(from) && history.graph.reaches(commit, landing),
  )
  const names = [...updates.map(({ from }) => from).toReversed(), ...originOf(births).branches, ...USUAL_BRANCHES]
  // A branch may have been renamed or deleted since. One that ends below the graph has nothing to do with the agent.
  return names
    .map((name) => newestNamed(history, name))
    .find((branch) => history.graph.commits.has(branch?.commit ?? ""))
}

/** Without a commit in common, nothing can be said, since a shallow clone may just lack it. */
export const isCutOff = Effect.fnUntraced(function* ({ repo, graph }: History, agent: Branch, other: Branch) {
  if (graph.mergeBase(agent.commit, other.commit) !== undefined) return false
  const { stdout } = yield* repo.git("read", ["rev-parse", "--is-shallow-repository"])
  return Buffer.from(stdout).toString().startsWith("true")
})

/**
 * The files with work that has not come home: not to where the agent last sent work, nor to its parent, nor to the
 * project. `sideOf` adds what a comparison must know of such a branch.
 */
export const workNotHome = Effect.fnUntraced(function* (
  history: History,
  agent: Known,
  sideOf: (branch: Branch) => Side,
) {
  const { branches, graph, trees } = history
  const last = history.sendings.findLast(({ kind, from }) => kind === "transfer" && from === agent.id)
  const treeAt = (commit: string) => trees.without(agent.ownPaths, graph.treeOf(commit))
  const first = agent.dispatch === undefined ? "" : firstWorkOf(agent.dispatch)
  const sinceBirth = pathsOf(yield* trees.changes({ from: yield* treeAt(first), to: yield* treeAt(agent.commit) }))
  if (last === undefined && sinceBirth.length === 0) return []

  const live = branches.filter((branch) => branch.ref !== agent.ref && (!isAgent(branch) || isLive(branch)))
  const homes = [
    last && live.find((branch) => nameOf(branch) === last.to),
    live.find(({ id }) => id !== undefined && id === ancestorsOf(agent.id).at(-1)),
    trunkOf(history, agent),
  ]
  /** A branch that has touched none of the files that are missing elsewhere need not be asked. */
  const hasTouched = ({ commit }: Branch, paths: ReadonlyArray<string>) =>
    Effect.map(
      trees.changes({ from: graph.treeOf(first), to: graph.treeOf(commit) }),
      (changes) => Arr.intersection(pathsOf(changes), paths).length > 0,
    )
  let shortfall: ReadonlyArray<string> | undefined
  for (const home of Arr.dedupeWith(homes.flatMap(Arr.fromNullishOr), (a, b) => a.ref === b.ref)) {
    if (shortfall !== undefined && !(yield* hasTouched(home, shortfall))) continue
    if (yield* isCutOff(history, agent, home)) continue
    const { again, unsettled, hasReceived } = yield* planTransfer(history, agent, agent.commit, sideOf(home))
    const paths = Arr.dedupe([...pathsOf(again.changes), ...again.conflicts, ...unsettled])
    if (paths.length > 0) shortfall ??= paths
    // A branch that never got a change lacks nothing once the agent has undone it, but the one that got it does.
    else if (shortfall === undefined || last === undefined || (yield* hasReceived(last))) return []
  }
  return shortfall ?? sinceBirth
})
