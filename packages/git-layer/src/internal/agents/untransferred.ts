import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Order from "effect/Order"
import type { Layout } from "forkleaf/core"
import { ancestorsOf, COMPACTOR_ROLE } from "#core/rules"
import { lineOf } from "../../runner/command.ts"
import { mergeWork, originalPathOf } from "../merging/merge.ts"
import { type Agent, type Branch, HEADS, isAgent } from "../repo/branches.ts"
import { sourcePattern } from "../repo/commitMessages.ts"
import { type DispatchCommit, findDispatch, listChanges, listCommits } from "../repo/commits.ts"
import { layoutAt, outside, pathsOf } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { prepareCompaction } from "./compaction.ts"

/** The branches that have a transfer from this agent in their history. */
const receiversOf = Effect.fnUntraced(function* (repo: Repository, agent: Agent, branches: ReadonlyArray<Branch>) {
  const revisions = [...branches.map(({ commit }) => commit), `^${agent.commit}`]
  const transfers = yield* listCommits(repo, revisions, [`--grep=${sourcePattern(agent.id)}`])
  if (transfers.length === 0) return []
  const containing = transfers.map(({ commit }) => `--contains=${commit}`)
  const listing = yield* repo.git("read", ["for-each-ref", "--format=%(refname)", ...containing, HEADS])
  const refs = new Set(lineOf(listing).split("\n"))
  return branches.filter(({ ref }) => refs.has(ref))
})

/** An agent that was merely born from a branch with the transfer will never pass that work on. */
const tookItself = Effect.fnUntraced(function* (repo: Repository, holder: Agent, agent: Agent) {
  const birth = yield* findDispatch(repo, holder)
  const since = birth === undefined ? [] : [`^${birth.commit}`]
  return (yield* listCommits(repo, [holder.commit, ...since], ["-1", `--grep=${sourcePattern(agent.id)}`])).length > 0
})

/** The work files that any commit of the agent's has changed, even if a later one changed them back. */
const filesTouched = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent,
  birth: DispatchCommit,
  layout: Layout,
) {
  const log = yield* listChanges(repo, agent.commit, birth.parents, outside(repo.ownPaths(layout)))
  // litany's dispatch commit deletes the workspace's settings, which is no work.
  const changes = log.flatMap(({ commit, changes }) => changes.filter(({ after }) => after || commit !== birth.commit))
  return [...new Set(pathsOf(changes))]
})

interface Shortfall {
  readonly paths: ReadonlyArray<string>
  readonly behind: number
}

/**
 * A branch that never got a change lacks nothing once the agent has undone it, while the one that got it still has
 * it. So the branches that have followed the agent furthest speak first.
 */
const bestFirst = Order.combine(
  Order.mapInput(Order.Number, ({ behind }: Shortfall) => behind),
  Order.mapInput(Order.Number, ({ paths }: Shortfall) => paths.length),
)

/** The work that no branch it could have gone to has: its parent, a receiver, or a branch of the project. */
export const untransferredWork = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent,
  others: ReadonlyArray<Branch>,
) {
  const dispatch = yield* findDispatch(repo, agent)
  const parent = others.filter(isAgent).find(({ id }) => id === ancestorsOf(agent.id).at(-1))
  if (dispatch?.role === COMPACTOR_ROLE && parent !== undefined) {
    const { paths, conflicts } = yield* prepareCompaction(repo, agent, dispatch, parent)
    if (paths.length + conflicts.length > 0) return [...conflicts, ...paths]
  }
  const touched = dispatch && (yield* filesTouched(repo, agent, dispatch, yield* layoutAt(repo, agent.commit)))
  if (touched?.length === 0) return []

  const receivers = (yield* receiversOf(repo, agent, others)).filter(isAgent)
  const holders = [parent ?? [], others.filter((one) => !isAgent(one)), receivers].flat()
  const shortfalls: Array<Shortfall> = []
  for (const holder of Arr.dedupeWith(holders, (a, b) => a.commit === b.commit)) {
    if (holder !== parent && isAgent(holder) && !(yield* tookItself(repo, holder, agent))) continue
    const merged = yield* mergeWork(repo, agent, holder, "transfer")
    if (merged === undefined) continue
    const paths = [...new Set([...pathsOf(merged.changes), ...merged.conflicts.map(originalPathOf)])]
    if (paths.length === 0 && merged.base.behind === 0) return []
    shortfalls.push({ paths, behind: merged.base.behind })
  }
  return Arr.sort(shortfalls, bestFirst)[0]?.paths ?? touched ?? ["."]
})
