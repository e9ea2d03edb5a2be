import * as Effect from "effect/Effect"
import { type Branch, isAgent } from "../../repo/branches.ts"
import { checksOf } from "../../repo/checks.ts"
import { transferMessage } from "../../repo/commitMessages.ts"
import { pickAgent } from "../../repo/lookUp.ts"
import { pathsOf } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { recoverAbandoned } from "../../writing/recovery.ts"
import { afterRecovery, asWriterOf } from "../../writing/writer.ts"
import { decide } from "./decision.ts"
import { land } from "./landing.ts"
import { branchToCreate } from "./newBranch.ts"
import { isLocal, listAllBranches, otherSideOf, type Pair, readPair } from "./sides.ts"
import { readSource, type TransferSource } from "./source.ts"
import { transferSummaries } from "./summaries.ts"
import { decodeTransferOptions, type TransferOptions } from "./transferOptions.ts"

/** What a transfer brought. */
export interface Transferred {
  /** `null` if there was nothing new. */
  readonly commit: string | null
  readonly paths: ReadonlyArray<string>
  /** Work that stayed behind. */
  readonly leftOut: ReadonlyArray<string>
  /** The hooks, and `signing`, that a branch of the project asks for and this commit went without. */
  readonly skipped: ReadonlyArray<string>
}

const NOTHING = { commit: null, paths: [], skipped: [] }

/** With `newBranch`, the work is compared with the target and lands on that branch. */
const transferWork = Effect.fnUntraced(function* (
  { history, other: target }: Pair,
  source: TransferSource,
  options: TransferOptions,
  newBranch?: string,
) {
  const { repo } = history
  const { agent, work } = source
  const { verify } = options
  const { receiver, isNew, outcome, declined, isNews } = yield* decide(history, source, target, newBranch, options)
  const { base, changes } = outcome
  const isEmpty = changes.length === 0
  if (isEmpty && !isNews) return NOTHING

  // Read first, so that nothing can fail once the commit has landed.
  const skipped = verify || isAgent(receiver) || isEmpty ? [] : yield* checksOf(repo, receiver.worktree ?? repo.home)
  const message = isEmpty ? undefined : transferMessage({ name: agent.id, commit: work }, options.message)
  const sent = { kind: "transfer", from: agent.id, source: work, base, declined, conflicts: [] } as const
  const commit = yield* land(history, receiver, sent, { changes, message, verify, isNew, locked: newBranch })
  return { commit, paths: pathsOf(changes), skipped }
})

export const transfer = Effect.fn("Agents.transfer")(function* (repo: Repository, wanted: string, given: unknown) {
  const options = yield* decodeTransferOptions(given)
  // An unfinished write would make the agent's worktree look changed.
  yield* recoverAbandoned(repo)
  const branches = yield* listAllBranches(repo)
  const agent = yield* pickAgent(repo, branches.filter(isLocal), wanted)
  const source = yield* readSource(repo, agent, options.at)
  const withLeftOut = (landed: Omit<Transferred, "leftOut">): Transferred => ({ leftOut: source.leftOut, ...landed })

  const created = options.createBranch ? yield* branchToCreate(repo, branches, source, options.into) : undefined
  if (created !== undefined) {
    const landOnNewBranch = transferWork(created.trunk, source, options, created.ref)
    return withLeftOut(yield* afterRecovery(repo, created.ref, landOnNewBranch))
  }

  const { ref } = yield* otherSideOf(repo, branches.filter(isLocal), source.agent, options.into)
  const { compaction } = source
  if (compaction !== undefined) {
    return yield* asWriterOf(repo, ref, "record", (parent) =>
      transferSummaries(repo, source, compaction, parent, options),
    )
  }
  const landOn = Effect.fnUntraced(function* (target: Branch) {
    const pair = yield* readPair(repo, branches, source.agent, source.work, target)
    return yield* transferWork(pair, source, options)
  }, Effect.scoped)
  return withLeftOut(yield* asWriterOf(repo, ref, "work", landOn))
}, Effect.scoped)
