import * as Effect from "effect/Effect"
import { COMPACTOR_ROLE } from "#core/dialog"
import type { Known } from "../../merging/comparison.ts"
import { readHistory } from "../../merging/history.ts"
import { workNotHome } from "../../merging/home.ts"
import type { AgentCommits } from "../../repo/agentCommits.ts"
import { type Agent, type Branch, isAgent, isLive } from "../../repo/branches.ts"
import type { Repository } from "../../repo/repository.ts"
import { withScratchObjects } from "../../repo/scratch.ts"
import { isParentOf, readSides } from "./sides.ts"
import { prepareCompaction } from "./summaries.ts"

const summariesNotHome = Effect.fnUntraced(function* (repo: Repository, branches: ReadonlyArray<Branch>, agent: Known) {
  const parent = branches.filter(isAgent).find((branch) => isLive(branch) && isParentOf(agent, branch))
  if (agent.dispatch?.role !== COMPACTOR_ROLE || parent === undefined) return []
  const source = { agent, work: agent.commit, record: agent.record.commit, leftOut: [] }
  const { conflicts, paths } = yield* prepareCompaction(repo, source, agent.dispatch, parent)
  return [...conflicts, ...paths]
})

/** For each agent's id, the files that have not come home. `status` and `remove` both ask here, so they agree. */
export const untransferredWork = Effect.fnUntraced(function* (
  real: Repository,
  branches: ReadonlyArray<Branch>,
  agents: ReadonlyArray<Agent & AgentCommits>,
) {
  if (agents.length === 0) return new Map<string, ReadonlyArray<string>>()
  const repo = yield* withScratchObjects(real)
  const history = yield* readHistory(repo, branches, agents, [])
  const sideOf = yield* readSides(repo, branches)
  const pathsOf = Effect.fnUntraced(function* (agent: Known) {
    const paths = [...(yield* summariesNotHome(repo, branches, agent)), ...(yield* workNotHome(history, agent, sideOf))]
    return [agent.id, paths] as const
  })
  return new Map(yield* Effect.forEach(agents.map(sideOf), pathsOf, { concurrency: "unbounded" }))
}, Effect.scoped)
