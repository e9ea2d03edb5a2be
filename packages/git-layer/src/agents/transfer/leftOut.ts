// Work that no transfer takes. It is named, so that nothing stays behind in silence.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { branchScopedPaths, type Layout } from "forkleaf/core"
import { parseEntryPath } from "#core/context/entryFile"
import { COMPACTOR_ROLE, inLayout } from "#core/dialog"
import type { AgentCommits } from "../../repo/agentCommits.ts"
import { type Agent, isOwnRecord } from "../../repo/branches.ts"
import { isCompaction } from "../../repo/commitMessages.ts"
import { listChanges } from "../../repo/commits.ts"
import { onDisk } from "../../repo/disk.ts"
import { listFiles, pathsOf } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { uncommittedPaths } from "../../repo/worktree.ts"
import { keptOutIn } from "../../writing/keptOut.ts"
import { readOwnChanges } from "../../writing/ownFolder.ts"

/** The files in which the worktree differs from the agent's commits. git does not see those in `.forkleaf/`. */
export const changedOnDisk = Effect.fnUntraced(function* (repo: Repository, agent: Agent) {
  const { worktree, commit } = agent
  const own =
    worktree === null || isOwnRecord(agent) ? undefined : yield* onDisk(() => readOwnChanges(worktree, commit))
  return Arr.union(yield* uncommittedPaths(repo, worktree), pathsOf(own?.written ?? []))
})

/** Those of them that `append --all` would commit. */
export const uncommittedOf = Effect.fnUntraced(function* (repo: Repository, agent: Agent) {
  const { worktree } = agent
  const changed = yield* changedOnDisk(repo, agent)
  if (worktree === null || changed.length === 0) return changed
  return yield* onDisk(() => changed.filter(Predicate.not(keptOutIn(worktree))))
})

/** Where the record is the branch: files under `messages/` that are no entries. */
export const strayFiles = Effect.fnUntraced(function* (repo: Repository, agent: Agent, commit: string, layout: Layout) {
  const files = isOwnRecord(agent) ? yield* listFiles(repo, commit, [inLayout("messages", layout)]) : []
  return pathsOf(files).filter((path) => !parseEntryPath(path, layout))
})

/** Those, and the files that a worker has put on the other paths that never cross: a new `skills/`, say. */
export const workOnOwnPaths = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent & AgentCommits,
  commit: string,
  layout: Layout,
) {
  const { dispatch } = agent
  const written = new Set(yield* strayFiles(repo, agent, commit, layout))
  if (!isOwnRecord(agent) || dispatch === undefined || dispatch.role === COMPACTOR_ROLE) return [...written]
  const paths = branchScopedPaths(layout).filter((path) => path !== inLayout("messages", layout))
  for (const { message, changes } of yield* listChanges(repo, commit, [dispatch.commit], paths)) {
    for (const { path, after } of changes) {
      if (after === undefined || isCompaction(message)) written.delete(path)
      else written.add(path)
    }
  }
  return [...written]
})
