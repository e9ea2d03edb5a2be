import * as Effect from "effect/Effect"
import type { AgentContext } from "forkleaf/core"
import { assembleContext } from "#core/context/AgentContext"
import { dialogPaths } from "#core/dialog"
import { ancestorsOf } from "#core/family/agentId"
import { findDispatch } from "../../repo/commits.ts"
import { findLiveOrRetired } from "../../repo/lookUp.ts"
import { diffTrees, layoutAt, readFiles } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"

/** The parent's dialog as it stood at the fork, which the child was not given. */
export type Withheld = Pick<AgentContext, "transcript" | "summaries" | "skills">

const NOTHING: Withheld = { transcript: [], summaries: [], skills: [] }

/** It is read from what the dispatch commit deleted, so it is what happened, whatever today's rules are. */
export const withheld = Effect.fn("Agents.withheld")(function* (repo: Repository, wanted: string) {
  const agent = yield* findLiveOrRetired(repo, wanted)
  const dispatch = ancestorsOf(agent.id).length === 0 ? undefined : yield* findDispatch(repo, agent)
  const forkPoint = dispatch?.parents[0]
  if (dispatch === undefined || forkPoint === undefined) return NOTHING

  const layout = yield* layoutAt(repo, dispatch.commit)
  const deletions = yield* diffTrees(repo, forkPoint, dispatch.commit, ["--diff-filter=D"], dialogPaths(layout))
  const deleted = deletions.flatMap(({ path, before }) => (before === undefined ? [] : { path, ...before }))
  const files = yield* readFiles(repo, deleted)
  const { transcript, summaries, skills } = yield* Effect.fromResult(assembleContext(files, layout))
  const result: Withheld = { transcript, summaries, skills }
  return result
})
