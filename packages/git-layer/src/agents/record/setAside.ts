// A step's edits are committed with its results. So what the record does not know of was left by a step that never
// finished, and doing that step again on top of it would make each edit twice.
import { randomInt } from "node:crypto"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import { makeAgentId } from "forkleaf/core"
import { optionalSwitch, Options } from "#core/input/decode"
import { requireOnBranch } from "../../repo/activity.ts"
import { type Agent, isOwnRecord } from "../../repo/branches.ts"
import { sourcesOf } from "../../repo/commitMessages.ts"
import { listCommits } from "../../repo/commits.ts"
import { onDisk } from "../../repo/disk.ts"
import { decodeRequest } from "../../repo/InvalidRequest.ts"
import { findAgent, layoutOfAgent } from "../../repo/lookUp.ts"
import { diffTrees, pathsOf } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { uncommittedPaths } from "../../repo/worktree.ts"
import { clearOwnFolder, readOwnChanges } from "../../writing/ownFolder.ts"
import { moveBranch } from "../../writing/steps.ts"
import { applying, writeCommits } from "../../writing/writeCommits.ts"
import { asWriterOfAgent } from "../../writing/writer.ts"
import { ensureOwnFolder, shownFiles, stage } from "./staging.ts"

/** The changes that an agent's work had gained since its last entry. */
export interface SetAside {
  readonly paths: ReadonlyArray<string>
  /** The ref that has them now. `null` if nothing was moved. */
  readonly ref: string | null
}

/** The work that the record names. A transfer or an update since then is written down elsewhere, and so must stay. */
const settledWork = Effect.fnUntraced(function* (repo: Repository, { commit, recordedWork }: Agent) {
  if (commit === recordedWork) return commit
  const since = yield* listCommits(repo, [commit, `^${recordedWork}`], ["--first-parent"])
  return since.find(({ message }) => sourcesOf(message).length > 0)?.commit ?? recordedWork
})

const changesSince = Effect.fnUntraced(function* (repo: Repository, agent: Agent, settled: string) {
  const { commit, worktree } = agent
  const committed = commit === settled ? [] : pathsOf(yield* diffTrees(repo, settled, commit))
  const uncommitted = yield* uncommittedPaths(repo, worktree)
  if (worktree === null || isOwnRecord(agent)) return [...new Set([...committed, ...uncommitted])]
  const { written, deleted } = yield* onDisk(() => readOwnChanges(worktree, commit))
  return [...new Set([...committed, ...uncommitted, ...pathsOf(written), ...deleted])]
})

const setAsideLocked = Effect.fnUntraced(function* (repo: Repository, agent: Agent) {
  const { id, commit, worktree } = agent
  yield* requireOnBranch(repo, agent)
  const settled = yield* settledWork(repo, agent)
  const paths = yield* changesSince(repo, agent, settled)
  if (paths.length === 0) return { paths, ref: null }

  // They get their ref before anything is taken away, so a kill at any point loses nothing.
  const staged = worktree === null ? undefined : yield* stage(repo, agent, worktree, yield* layoutOfAgent(repo, agent))
  const ref = `refs/forkleaf/set-aside/${id}/${makeAgentId(undefined, yield* DateTime.now, randomInt(2 ** 32))}`
  const [work, message] = [applying(staged?.changes ?? []), `set aside [${id}]\n`]
  const [index = commit] = yield* writeCommits(repo, "commit", [
    { parents: [commit], edits: work, message, gives: "tree" },
    { parents: [commit], edits: [...work, ...(staged?.edits ?? [])], message, advances: ref },
  ])
  yield* moveBranch(repo, { ref: agent.ref, worktree, from: commit, to: settled, staged: index })
  if (worktree === null || staged === undefined) return { paths, ref }

  if (!isOwnRecord(agent) && staged.ownPaths.length > 0) {
    const shown = pathsOf(yield* shownFiles(repo, agent))
    yield* onDisk(() => clearOwnFolder(worktree, [...staged.ownPaths, ...shown]))
    yield* ensureOwnFolder(repo, agent, worktree)
  }
  if (staged.merged.length > 0) yield* repo.git("commit", ["merge", "--quit"], { cwd: worktree })
  return { paths, ref }
})

export const setAside = Effect.fn("Agents.setAside")(function* (repo: Repository, wanted: string, options: unknown) {
  const { dryRun } = yield* decodeRequest("setAside", Options({ dryRun: optionalSwitch }), options)
  const agent = yield* findAgent(repo, wanted)
  const result: SetAside = dryRun
    ? { paths: yield* changesSince(repo, agent, yield* settledWork(repo, agent)), ref: null }
    : yield* asWriterOfAgent(repo, agent.id, "work", (current) => setAsideLocked(repo, current))
  return result
})
