import * as Effect from "effect/Effect"
import type { Layout } from "forkleaf/core"
import { ancestorsOf } from "#core/rules"
import { AgentNotFound } from "../errors.ts"
import {
  type Agent,
  branchNameOf,
  type Card,
  findLiveOrRetired,
  isAgent,
  isLive,
  LIVE,
  listBranches,
  withCards,
} from "../repo/branches.ts"
import type { Dispatch } from "../repo/commitMessages.ts"
import { findDispatch } from "../repo/commits.ts"
import { withLives } from "../repo/lives.ts"
import type { Repository } from "../repo/repository.ts"

/** What is known of an agent without reading its dialog. */
export interface AgentInfo {
  readonly id: string
  readonly branch: string
  /** The tip. */
  readonly commit: string
  readonly worktree: string | null
  readonly parent: string | null
  readonly name: string | null
  /** `null` if the branch has no dispatch commit. */
  readonly role: string | null
  readonly goal: string
  readonly layout: Layout
  readonly retired: boolean
}

export const infoOf = (agent: Agent & Card, dispatch: Dispatch | undefined): AgentInfo => {
  const { id, commit, worktree, name, goal, layout } = agent
  const parent = ancestorsOf(id).at(-1) ?? null
  const role = dispatch?.role ?? null
  return { id, branch: branchNameOf(id), commit, worktree, parent, name, role, goal, layout, retired: !isLive(agent) }
}

/** git sorts refs by name, and a child's id begins with its parent's. */
export const list = Effect.fn("Agents.list")(function* (repo: Repository) {
  const agents = yield* withCards(repo, (yield* listBranches(repo, LIVE)).filter(isAgent))
  return (yield* withLives(repo, agents)).map((agent) => infoOf(agent, agent.dispatch))
})

export const get = Effect.fn("Agents.get")(function* (repo: Repository, wanted: string) {
  const [agent] = yield* withCards(repo, [yield* findLiveOrRetired(repo, wanted)])
  if (agent === undefined) return yield* new AgentNotFound({ agent: wanted })
  return infoOf(agent, yield* findDispatch(repo, agent))
})
