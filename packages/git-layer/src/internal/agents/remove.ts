import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { type RemoveRefusal, RemoveRefused } from "../../agentErrors.ts"
import type { Removed } from "../../agentTypes.ts"
import { strayedWorktree } from "../repo/activity.ts"
import { type Agent, findAgent, HEADS, listBranches, RETIRED } from "../repo/branches.ts"
import { layoutAt } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { gitDirOf, uncommittedPaths } from "../repo/worktree.ts"
import { LINEAGE, withLock } from "../writing/lock.ts"
import { retireBranch } from "../writing/steps.ts"
import { asWriterOf } from "../writing/writer.ts"
import { innerRepositoriesWithWork } from "./innerRepositories.ts"
import { strayFiles } from "./leftOut.ts"
import { untransferredWork } from "./untransferred.ts"

const refusalOf = Effect.fnUntraced(function* (repo: Repository, agent: Agent, force: boolean) {
  const refuse = (reason: RemoveRefusal) => reason
  const { worktree } = agent
  if (worktree !== null && (worktree === repo.home || existsSync(join(gitDirOf(worktree), "locked")))) {
    return refuse({ _tag: "ProtectedWorktree", worktree })
  }
  if (force) return undefined
  const strayed = strayedWorktree(repo, agent)
  if (strayed !== undefined) return refuse({ _tag: "ProtectedWorktree", worktree: strayed, hasLeftBranch: true })
  const others = (yield* listBranches(repo, HEADS)).filter(({ ref }) => ref !== agent.ref)
  const ids = others.flatMap(({ id }) => (id?.startsWith(`${agent.id}-`) ? [id] : []))
  if (ids.length > 0) return refuse({ _tag: "LiveChildren", ids })
  const uncommitted = yield* uncommittedPaths(repo, worktree)
  if (uncommitted.length > 0) return refuse({ _tag: "UncommittedWork", paths: uncommitted })
  const strays = yield* strayFiles(repo, agent.commit, yield* layoutAt(repo, agent.commit))
  const repositories = yield* innerRepositoriesWithWork(repo, worktree)
  if (repositories.length > 0)
    return refuse({ _tag: "UntransferredWork", paths: [...strays, ...repositories], repositories })
  const paths = strays.length > 0 ? strays : yield* untransferredWork(repo, agent, others)
  return paths.length > 0 ? refuse({ _tag: "UntransferredWork", paths }) : undefined
})

export const remove = Effect.fn("Agents.remove")(function* (repo: Repository, wanted: string, force: boolean) {
  const retire = Effect.fnUntraced(function* (agent: Agent) {
    const reason = yield* refusalOf(repo, agent, force)
    if (reason !== undefined) return yield* new RemoveRefused({ agent: agent.id, reason })
    const { id, ref, commit, worktree } = agent
    yield* retireBranch(repo, { _tag: "Retire", ref, worktree, commit, retiredRef: RETIRED + id })
    const strayed = strayedWorktree(repo, agent)
    if (strayed !== undefined)
      yield* Effect.logWarning(`The worktree ${strayed} had left the agent's branch, so it stays.`)
    const removed: Removed = { id, commit, ref: RETIRED + id }
    return removed
  })
  return yield* withLock(repo, LINEAGE, asWriterOf(repo, yield* findAgent(repo, wanted), retire))
})
