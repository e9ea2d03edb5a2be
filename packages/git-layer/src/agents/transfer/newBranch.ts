// A transfer onto a new branch, for a pull request. It is planned against the branch that the request will be merged into.
import * as Effect from "effect/Effect"
import { compare, type Side } from "../../merging/comparison.ts"
import { type History, readHistory } from "../../merging/history.ts"
import { trunkOf } from "../../merging/home.ts"
import { type Branch, HEADS, isAgent, LIVE } from "../../repo/branches.ts"
import { sourcePattern } from "../../repo/commitMessages.ts"
import { listCommits } from "../../repo/commits.ts"
import { invalid, refuse } from "../../repo/InvalidRequest.ts"
import { originOf } from "../../repo/origins.ts"
import type { Repository } from "../../repo/repository.ts"
import { requireCommonPast } from "./sides.ts"
import type { TransferSource } from "./source.ts"
import { requireParent } from "./summaries.ts"

/** Nothing, if the branch is this agent's from an earlier transfer: that one is added to, like any other. */
export const branchToCreate = Effect.fnUntraced(function* (
  repo: Repository,
  branches: ReadonlyArray<Branch>,
  { agent, work, compaction }: TransferSource,
  name: string | undefined,
) {
  if (name === undefined) return yield* invalid("A new branch needs a name. Give it as the branch to transfer into.")
  if (compaction !== undefined) yield* requireParent(agent, undefined)
  const ref = name.startsWith(HEADS) ? name : HEADS + name
  const existing = branches.find((branch) => branch.ref === ref && !isAgent(branch))
  if (existing !== undefined) {
    const grep = `--grep=${sourcePattern(agent.id)}`
    if ((yield* listCommits(repo, [existing.commit, `^${agent.commit}`], ["-1", grep])).length > 0) return undefined
    return yield* refuse({ _tag: "AlreadyExists", kind: "branch", name })
  }
  const isReserved = `${ref}/`.startsWith(LIVE) || ref === `${HEADS}HEAD` || /^-|\0/.test(name)
  if (isReserved || (yield* repo.git("read", ["check-ref-format", ref], { okExitCodes: [1] })).exitCode !== 0) {
    return yield* invalid(`A new branch cannot be called ${JSON.stringify(name)}. Choose a name such as fix/checkout.`)
  }
  const history = yield* readHistory(repo, branches, [agent], [{ id: agent.id, commit: work }])
  const { project } = originOf(agent.births)
  const trunk = trunkOf(history, agent) ?? (project && { ref, commit: project, worktree: null, id: undefined })
  if (!trunk) return yield* refuse({ _tag: "NoTarget", agent: agent.id })
  yield* requireCommonPast(history, agent, trunk)
  const other: Side = { ...trunk, ownPaths: [] }
  return { ref, trunk: { history, other } }
})

/**
 * The new branch starts at the newest commit of the trunk that the work stands on as a whole, and any conflict is left
 * to the pull request. Where there is no such commit, as after a squashed request, it starts at the trunk's tip.
 */
export const startOfBranch = Effect.fnUntraced(function* (
  history: History,
  { agent, work }: TransferSource,
  trunk: Side,
  base: string,
  ref: string,
) {
  const commit = history.graph.lineTo(trunk.commit).findLast(({ tree }) => tree === base)?.commit ?? trunk.commit
  const receiver: Side = { ref, commit, worktree: null, id: undefined, ownPaths: [] }
  const { mergeOn, had } = yield* compare(history, agent, work, receiver, "transfer")
  return { receiver, had, outcome: yield* mergeOn(base) }
})
