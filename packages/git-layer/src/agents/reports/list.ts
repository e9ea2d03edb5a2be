import * as Effect from "effect/Effect"
import type { Layout } from "forkleaf/core"
import { ancestorsOf } from "#core/family/agentId"
import { withCommits } from "../../repo/agentCommits.ts"
import { type Agent, branchNameOf, isAgent, isLive, listBranches, LIVE } from "../../repo/branches.ts"
import type { Dispatch } from "../../repo/commitMessages.ts"
import { findDispatch, listDispatches } from "../../repo/commits.ts"
import { AgentNotFound } from "../../repo/errors.ts"
import { type AgentHeader, findLiveOrRetired, withHeaders } from "../../repo/lookUp.ts"
import type { Repository } from "../../repo/repository.ts"
import { runFolderOf } from "../../repo/runs.ts"

/** What is known of an agent without reading its dialog. */
export interface AgentInfo {
  readonly id: string
  readonly branch: string
  /** The tip of that branch, or the last work of a retired agent. */
  readonly work: string
  /** The ref of its record. In a litany workspace, and in a family that forkleaf 0.1 started, that is its branch. */
  readonly record: string
  /** The tip of the record. */
  readonly commit: string
  readonly worktree: string | null
  readonly parent: string | null
  readonly name: string | null
  /** `null` if it has no dispatch commit. */
  readonly role: string | null
  readonly goal: string
  readonly layout: Layout
  readonly retired: boolean
  /** Where this machine keeps the log and the command of its last run. */
  readonly runFolder: string
  /** The ids of the agents that a resumed root descends from, beginning with the one that it resumed. Only `get` gives it. */
  readonly resumes?: ReadonlyArray<string>
}

export const infoOf = (repo: Repository, agent: Agent & AgentHeader, dispatch: Dispatch | undefined): AgentInfo => {
  const { id, commit: work, record, worktree, name, goal, layout } = agent
  const parent = ancestorsOf(id).at(-1) ?? null
  const role = dispatch?.role ?? null
  const refs = { branch: branchNameOf(id), work, record: record.ref, commit: record.commit }
  return {
    id,
    ...refs,
    worktree,
    parent,
    name,
    role,
    goal,
    layout,
    retired: !isLive(agent),
    runFolder: runFolderOf(repo, id),
  }
}

export const list = Effect.fn("Agents.list")(function* (repo: Repository) {
  const agents = yield* withHeaders(repo, (yield* listBranches(repo, LIVE)).filter(isAgent))
  return (yield* withCommits(repo, agents)).map((agent) => infoOf(repo, agent, agent.dispatch))
})

export const get = Effect.fn("Agents.get")(function* (repo: Repository, wanted: string) {
  const [agent] = yield* withHeaders(repo, [yield* findLiveOrRetired(repo, wanted)])
  if (agent === undefined) return yield* new AgentNotFound({ agent: wanted })
  const dispatch = yield* findDispatch(repo, agent)
  const earlier = dispatch?.resumes ? (yield* listDispatches(repo, dispatch.commit)).slice(1) : []
  const info: AgentInfo = {
    ...infoOf(repo, agent, dispatch),
    ...(earlier.length > 0 && { resumes: earlier.map(({ id }) => id) }),
  }
  return info
})
