import { readdirSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { InvalidRequest } from "../errors.ts"
import { requireOnBranch } from "../repo/activity.ts"
import { type Agent, findAgent } from "../repo/branches.ts"
import type { Repository } from "../repo/repository.ts"
import { ifThere, onDisk } from "../system.ts"
import { restoreWorktree } from "../writing/steps.ts"
import { asWriterOf } from "../writing/writer.ts"

const ensureWorktree = Effect.fnUntraced(function* (repo: Repository, agent: Agent) {
  if (agent.worktree !== null) return { worktree: agent.worktree }
  yield* requireOnBranch(repo, agent)
  const worktree = join(repo.agentsDir, agent.id)
  if ((yield* onDisk(() => ifThere(() => readdirSync(worktree)) ?? [])).length > 0) {
    const message = `${worktree} has files in it, but is no worktree of this repository. Move it away, and try again.`
    return yield* new InvalidRequest({ message })
  }
  yield* restoreWorktree(repo, agent.ref, agent.commit, worktree)
  return { worktree }
})

export const checkout = Effect.fn("Agents.checkout")(function* (repo: Repository, wanted: string) {
  return yield* asWriterOf(repo, yield* findAgent(repo, wanted), (agent) => ensureWorktree(repo, agent))
})
