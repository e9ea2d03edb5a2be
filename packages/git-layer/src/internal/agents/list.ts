import * as Effect from "effect/Effect"
import type { Layout } from "forkleaf/core"
import { ancestorsOf } from "#core/rules"
import { AgentNotFound } from "../errors.ts"
import {
  type Agent,
  branchNameOf,
  findLiveOrRetired,
  isAgent,
  isLive,
  LIVE,
  listBranches,
  withCards,
} from "../repo/branches.ts"
import { findDispatch } from "../repo/commits.ts"
import type { Read } from "../repo/objects.ts"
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

const describe = (repo: Repository, agents: ReadonlyArray<Agent>): Read<ReadonlyArray<AgentInfo>> =>
  Effect.flatMap(withCards(repo, agents), (cards) =>
    Effect.forEach(
      cards,
      (agent) =>
        Effect.map(findDispatch(repo, agent), (dispatch) => {
          const { id, commit, worktree, name, goal, layout } = agent
          const [parent, role] = [ancestorsOf(id).at(-1) ?? null, dispatch?.role ?? null]
          return {
            id,
            branch: branchNameOf(id),
            commit,
            worktree,
            parent,
            name,
            role,
            goal,
            layout,
            retired: !isLive(agent),
          }
        }),
      { concurrency: 8 },
    ),
  )

/** git sorts refs by name, and a child's id begins with its parent's. */
export const list = Effect.fn("Agents.list")(function* (repo: Repository) {
  return yield* describe(repo, (yield* listBranches(repo, LIVE)).filter(isAgent))
})

export const get = Effect.fn("Agents.get")(function* (repo: Repository, wanted: string) {
  const [info] = yield* describe(repo, [yield* findLiveOrRetired(repo, wanted)])
  return info ?? (yield* new AgentNotFound({ agent: wanted }))
})
