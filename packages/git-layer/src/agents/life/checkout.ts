import { readdirSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { requireOnBranch } from "../../repo/activity.ts"
import { type Agent, isOwnRecord } from "../../repo/branches.ts"
import { ifThere, onDisk } from "../../repo/disk.ts"
import { refuse } from "../../repo/InvalidRequest.ts"
import { findAgent } from "../../repo/lookUp.ts"
import type { Repository } from "../../repo/repository.ts"
import { restoreWorktree } from "../../writing/steps.ts"
import { asWriterOfAgent } from "../../writing/writer.ts"
import { ensureOwnFolder, shownFiles } from "../record/staging.ts"

const ensureWorktree = Effect.fnUntraced(function* (repo: Repository, agent: Agent) {
  if (agent.worktree !== null) {
    yield* ensureOwnFolder(repo, agent, agent.worktree)
    return { worktree: agent.worktree }
  }
  yield* requireOnBranch(repo, agent)
  const worktree = join(repo.agentsDir, agent.id)
  if ((yield* onDisk(() => ifThere(() => readdirSync(worktree)) ?? [])).length > 0) {
    return yield* refuse({ _tag: "AlreadyExists", kind: "folder", name: worktree })
  }
  const shown = isOwnRecord(agent) ? undefined : yield* shownFiles(repo, agent)
  yield* restoreWorktree(repo, { ...agent, parentsWorktree: null, shown }, worktree)
  return { worktree }
})

export const checkout = Effect.fn("Agents.checkout")(function* (repo: Repository, wanted: string) {
  const { id } = yield* findAgent(repo, wanted)
  return yield* asWriterOfAgent(repo, id, "work", (agent) => ensureWorktree(repo, agent))
})
