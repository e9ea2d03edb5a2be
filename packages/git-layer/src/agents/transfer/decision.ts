// From a plan and the caller's answers to the merge that lands, or to the refusal that says why none can.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { Side } from "../../merging/comparison.ts"
import type { History } from "../../merging/history.ts"
import { filesWithMarkers, needingCommits, planTransfer } from "../../merging/plan.ts"
import { nameOf } from "../../repo/branches.ts"
import { startOfBranch } from "./newBranch.ts"
import { TransferConflict, UnresolvedConflicts, WorkTakenOut } from "./refusals.ts"
import type { TransferSource } from "./source.ts"
import { commandOf, type TransferOptions } from "./transferOptions.ts"

/** With `newBranch`, the work is compared with the target and lands on that branch. */
export const decide = Effect.fnUntraced(function* (
  history: History,
  source: TransferSource,
  target: Side,
  newBranch: string | undefined,
  options: TransferOptions,
) {
  const { agent, work } = source
  const plan = yield* planTransfer(history, agent, work, target)
  const { again, onlyNew, takenOut } = plan
  const refused = { agent: agent.id, into: nameOf(target), command: commandOf(history.repo, agent.id, options) }

  const isUnanswered = takenOut.length > 0 && !options.again && !options.onlyNew
  const wouldComeBack = isUnanswered && Arr.difference(takenOut, again.conflicts).length > 0
  const builtOn = Arr.difference(onlyNew.conflicts, again.conflicts)
  // A conflict that no answer gets past is told first.
  const conflictsAnyway = Arr.intersection(again.conflicts, onlyNew.conflicts).length > 0
  if (!conflictsAnyway && (wouldComeBack || (options.onlyNew && builtOn.length > 0))) {
    const command = commandOf(history.repo, agent.id, { ...options, onlyNew: false })
    return yield* new WorkTakenOut({ ...refused, command, paths: takenOut, builtOn })
  }

  const chosen = options.onlyNew ? onlyNew : again
  const isNew = newBranch !== undefined && !isUnanswered && chosen.changes.length + chosen.conflicts.length > 0
  const { receiver, had, outcome } = isNew
    ? yield* startOfBranch(history, source, target, chosen.base, newBranch)
    : { receiver: target, had: plan.had, outcome: chosen }
  if (outcome.conflicts.length > 0) {
    const needsCommits = yield* needingCommits(history, agent, work, target, again.conflicts)
    const wasSent = isUnanswered && onlyNew.conflicts.length === 0
    const _tag = needsCommits.length > 0 ? "NeedsCommits" : wasSent ? "SentBefore" : "BothChanged"
    return yield* new TransferConflict({ ...refused, paths: outcome.conflicts, reason: { _tag }, needsCommits })
  }

  const marked = yield* filesWithMarkers(history, had, outcome)
  const unmarked = Arr.difference(plan.unsettled, [...marked, ...(options.settled ?? [])])
  if (marked.length + unmarked.length > 0) {
    const paths = [...marked, ...unmarked]
    return yield* new UnresolvedConflicts({ ...refused, paths, unmarked })
  }
  const declined = options.onlyNew ? plan.sendingsOut : []
  // Even a transfer that brings nothing is written down, if it has found out or been told something.
  const isNews = outcome.base !== plan.offered || declined.length + plan.unsettled.length > 0
  return { receiver, isNew, outcome, declined, isNews }
})
