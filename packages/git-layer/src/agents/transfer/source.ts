// The agent's side of a transfer: the commit to bring, and the work that stays behind.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { COMPACTOR_ROLE } from "#core/dialog"
import type { Known } from "../../merging/comparison.ts"
import { requireOnBranch } from "../../repo/activity.ts"
import type { Agent } from "../../repo/branches.ts"
import { type DispatchCommit, listCommits, resolveCommit, workAt } from "../../repo/commits.ts"
import { RevisionNotFound } from "../../repo/errors.ts"
import { invalid } from "../../repo/InvalidRequest.ts"
import { layoutOfAgent } from "../../repo/lookUp.ts"
import { firstWorkOf } from "../../repo/origins.ts"
import { changedWork } from "../../repo/ownPaths.ts"
import type { Repository } from "../../repo/repository.ts"
import { requireLinked } from "../../repo/worktree.ts"
import { requireRecord } from "../../writing/writer.ts"
import { changedOnDisk, workOnOwnPaths } from "./leftOut.ts"
import { readAgent } from "./sides.ts"

export interface TransferSource {
  readonly agent: Known
  /** The commits to bring, which need not be the tips: of the work, and of a compactor's record. */
  readonly work: string
  readonly record: string
  /** A compactor's dispatch commit. */
  readonly compaction: DispatchCommit | undefined
  readonly leftOut: ReadonlyArray<string>
}

/** One of the agent's own commits, such as the one that was reviewed. Its record keeps one that the worker has amended. */
const resolveOwnCommit = Effect.fnUntraced(function* (repo: Repository, agent: Known, at: string) {
  const commit =
    (yield* resolveCommit(repo, "read", at)) ?? (yield* new RevisionNotFound({ revision: at, wanted: "commit" }))
  const isBelow = (...tips: ReadonlyArray<string>) =>
    Effect.map(listCommits(repo, [commit.commit, ...tips.map((tip) => `^${tip}`)], ["-1"]), Arr.isReadonlyArrayEmpty)
  const first = agent.dispatch && firstWorkOf(agent.dispatch)
  const isOlder =
    first === undefined || (workAt(commit) !== first && (yield* isBelow(agent.dispatch?.parents[0] ?? first, first)))
  if (!isOlder && (yield* isBelow(agent.commit, agent.record.commit))) return commit
  return yield* invalid(
    `${at} is not one of the commits of ${agent.id}. Review its work again, and use the commit of that diff.`,
  )
})

export const readSource = Effect.fnUntraced(function* (repo: Repository, live: Agent, at: string | undefined) {
  yield* requireRecord(repo, live)
  yield* requireLinked(repo, live)
  yield* requireOnBranch(repo, live)
  const agent = yield* readAgent(repo, live)
  const chosen = at === undefined ? undefined : yield* resolveOwnCommit(repo, agent, at)
  const work = chosen === undefined ? agent.commit : workAt(chosen)
  const record = agent.commits.find(({ commit }) => commit === chosen?.commit)?.commit ?? agent.record.commit
  const compaction = agent.dispatch?.role === COMPACTOR_ROLE ? agent.dispatch : undefined
  const layout = yield* layoutOfAgent(repo, agent)
  const leftOut = Arr.dedupe([
    ...(yield* changedOnDisk(repo, agent)),
    ...(yield* workOnOwnPaths(repo, agent, work, layout)),
    ...(yield* changedWork(repo, layout, work, agent.commit)),
  ])
  const source: TransferSource = { agent, work, record, compaction, leftOut }
  return source
})
