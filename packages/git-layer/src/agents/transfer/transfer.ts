import * as Effect from "effect/Effect"
import { type Branch, isAgent } from "../../repo/branches.ts"
import { checksOf } from "../../repo/checks.ts"
import { compactionMessage, transferMessage } from "../../repo/commitMessages.ts"
import type { DispatchCommit } from "../../repo/commits.ts"
import { pickAgent } from "../../repo/lookUp.ts"
import { pathsOf } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import type { Side } from "../../merging/comparison.ts"
import type { History } from "../../merging/history.ts"
import { recoverAbandoned } from "../../writing/recovery.ts"
import { afterRecovery, asWriterOf } from "../../writing/writer.ts"
import { prepareCompaction, requireParent } from "./summaries.ts"
import { decide } from "./decision.ts"
import { land } from "./landing.ts"
import { branchToCreate } from "./newBranch.ts"
import { type TransferSource, readSource } from "./source.ts"
import { TransferConflict } from "./refusals.ts"
import { isLocal, listAllBranches, otherSideOf, readPair } from "./sides.ts"
import { commitStep } from "../record/step.ts"
import { commandOf, decodeTransferOptions, type TransferOptions } from "./transferOptions.ts"

/** What a transfer brought. */
export interface Transferred {
  /** `null` if there was nothing new. */
  readonly commit: string | null
  readonly paths: ReadonlyArray<string>
  /** Work that stayed behind. */
  readonly leftOut: ReadonlyArray<string>
  /** The hooks, and `signing`, that a branch of the project asks for and this commit went without. Absent if none. */
  readonly skipped?: ReadonlyArray<string>
}

const transferWork = Effect.fnUntraced(function* (
  { history, other: target }: { readonly history: History; readonly other: Side },
  source: TransferSource,
  newBranch: string | undefined,
  options: TransferOptions,
) {
  const { repo } = history
  const { agent, work, leftOut } = source
  const { receiver, isNew, outcome, declined, isNews } = yield* decide(history, source, target, newBranch, options)
  const { changes } = outcome
  const isEmpty = changes.length === 0
  if (isEmpty && !isNews) return { commit: null, paths: [], leftOut }

  // Read first, so that nothing can fail once the commit has landed.
  const isChecked = options.verify || isAgent(receiver) || isEmpty
  const skipped = isChecked ? [] : yield* checksOf(repo, receiver.worktree ?? repo.home)
  const message = isEmpty ? undefined : transferMessage({ name: agent.id, commit: work }, options.message)
  const sent = { kind: "transfer", from: agent.id, source: work, base: outcome.base, declined, conflicts: [] } as const
  const commit = yield* land(history, receiver, sent, {
    changes,
    message,
    verify: options.verify,
    isNew,
    locked: newBranch,
  })
  return { commit, paths: pathsOf(changes), leftOut, ...(skipped.length > 0 && { skipped }) }
})

const transferSummaries = Effect.fnUntraced(function* (
  repo: Repository,
  source: TransferSource,
  dispatch: DispatchCommit,
  target: Branch,
  options: TransferOptions,
) {
  const { id } = source.agent
  const parent = yield* requireParent(source.agent, target)
  const { edits, paths, conflicts, leftOut } = yield* prepareCompaction(repo, source, dispatch, parent)
  if (conflicts.length > 0) {
    const command = commandOf(repo, id, options)
    return yield* new TransferConflict({ agent: id, into: parent.id, paths: conflicts, areSummaries: true, command })
  }
  const message = compactionMessage({ name: id, commit: source.record }, options.message)
  const commit = edits.length === 0 ? null : (yield* commitStep(repo, parent, { message, edits })).record
  return { commit, paths, leftOut }
})

export const transfer = Effect.fn("Agents.transfer")(function* (repo: Repository, wanted: string, given: unknown) {
  const options = yield* decodeTransferOptions(given)
  // An unfinished write would make the agent's worktree look changed.
  yield* recoverAbandoned(repo)
  const branches = yield* listAllBranches(repo)
  const local = branches.filter(isLocal)
  const agent = yield* pickAgent(repo, local, wanted)
  const source = yield* readSource(repo, agent, options.at)
  const toCreate = options.createBranch ? yield* branchToCreate(repo, branches, source, options.into) : undefined

  const landOn = Effect.fnUntraced(function* (target: Branch) {
    if (source.compaction) return yield* transferSummaries(repo, source, source.compaction, target, options)
    return yield* transferWork(
      yield* readPair(repo, branches, source.agent, source.work, target),
      source,
      undefined,
      options,
    )
  }, Effect.scoped)
  const transferred: Transferred = yield* toCreate === undefined
    ? asWriterOf(
        repo,
        (yield* otherSideOf(repo, local, agent, options.into)).ref,
        source.compaction ? "record" : "work",
        landOn,
      )
    : afterRecovery(repo, toCreate.ref, transferWork(toCreate.trunk, source, toCreate.ref, options))
  return transferred
}, Effect.scoped)
