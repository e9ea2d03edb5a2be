import * as Effect from "effect/Effect"
import { optionalText, Options } from "#core/input/decode"
import { requireOnBranch } from "../../repo/activity.ts"
import { type Agent, branchNameOf } from "../../repo/branches.ts"
import { workMessage } from "../../repo/commitMessages.ts"
import { listCommits, resolveCommit, withChanges, workAt } from "../../repo/commits.ts"
import { RevisionNotFound } from "../../repo/errors.ts"
import { decodeRequest, invalid } from "../../repo/InvalidRequest.ts"
import { findAgent, layoutOfAgent } from "../../repo/lookUp.ts"
import { changedWork } from "../../repo/ownPaths.ts"
import type { Repository } from "../../repo/repository.ts"
import { asWriterOfAgent } from "../../writing/writer.ts"
import { stage } from "./staging.ts"
import { commitStep } from "./step.ts"

/** An agent's work, once it is all committed. */
export interface WorkCommitted {
  /** The tip of its branch. It is no new commit if nothing was uncommitted. */
  readonly commit: string
  /** The work files that have changed since the commit `since`, or else in this call. */
  readonly paths: ReadonlyArray<string>
  /** What is never committed: files that `.worktreeinclude` brought, links that leave the repository, inner repositories. */
  readonly leftOut: ReadonlyArray<string>
}

/** What the worker's own commits did. A commit that another branch has too came with a merge, and is not its doing. */
const committedSince = Effect.fnUntraced(function* (repo: Repository, agent: Agent, since: string) {
  if (since === agent.commit) return []
  const notOthers = ["--not", `--exclude=${branchNameOf(agent.id)}`, "--branches", "--remotes", "--not"]
  const own = yield* listCommits(repo, [agent.commit, `^${since}`], ["--no-merges", "--reverse", ...notOthers])
  return (yield* withChanges(repo, own, [])).flatMap(({ changes }) => changes)
})

const workSince = Effect.fnUntraced(function* (repo: Repository, since: string) {
  if (!/^[\da-f]{4,64}$/.test(since)) {
    return yield* invalid("since is the id of a commit. Correct it.")
  }
  const commit = yield* resolveCommit(repo, "read", since)
  if (commit !== undefined) return workAt(commit)
  return yield* new RevisionNotFound({ revision: since, wanted: "commit" })
})

export const commitWork = Effect.fn("Agents.commitWork")(function* (
  repo: Repository,
  wanted: string,
  options: unknown,
) {
  const given = yield* decodeRequest("commitWork", Options({ since: optionalText }), options)
  const commitLocked = Effect.fnUntraced(function* (agent: Agent) {
    yield* requireOnBranch(repo, agent)
    const since =
      given.since === undefined || given.since === agent.commit ? agent.commit : yield* workSince(repo, given.since)
    const layout = yield* layoutOfAgent(repo, agent)
    const byWorker = yield* committedSince(repo, agent, since)
    const staged = agent.worktree === null ? undefined : yield* stage(repo, agent, agent.worktree, layout, byWorker)
    const { work } = yield* commitStep(repo, agent, { message: workMessage(agent.id), staged })
    const paths = yield* changedWork(repo, layout, since, work)
    const committed: WorkCommitted = { commit: work, paths, leftOut: staged?.leftOut ?? [] }
    return committed
  })
  return yield* asWriterOfAgent(repo, (yield* findAgent(repo, wanted)).id, "work", commitLocked)
})
