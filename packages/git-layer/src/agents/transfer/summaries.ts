// A compactor's transfer, which goes from its record to its parent's.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { type DialogFiles, planCompaction } from "#core/context/compaction"
import { dialogPaths } from "#core/dialog"
import { type Agent, type Branch, isAgent } from "../../repo/branches.ts"
import { compactionMessage, sourcePattern, sourcesOf } from "../../repo/commitMessages.ts"
import { type DispatchCommit, listChanges, listCommits } from "../../repo/commits.ts"
import { invalid, type InvalidRequest } from "../../repo/InvalidRequest.ts"
import { layoutOfAgent } from "../../repo/lookUp.ts"
import { listFiles, pathsOf, type TreeFile } from "../../repo/objects.ts"
import { firstWorkOf } from "../../repo/origins.ts"
import { changedWork } from "../../repo/ownPaths.ts"
import type { Repository } from "../../repo/repository.ts"
import { deleting } from "../../writing/writeCommits.ts"
import { commitStep } from "../record/step.ts"
import { readTranscript } from "../record/transcripts.ts"
import { TransferConflict } from "./refusals.ts"
import { isParentOf } from "./sides.ts"
import type { TransferSource } from "./source.ts"
import { commandOf, type TransferOptions } from "./transferOptions.ts"

const byPath = (files: ReadonlyArray<TreeFile>): DialogFiles => new Map(files.map(({ path, id }) => [path, id]))

/** The target of a compactor's transfer, which can only be its parent. */
export const requireParent = (compactor: Agent, target: Branch | undefined): Effect.Effect<Agent, InvalidRequest> =>
  target !== undefined && isAgent(target) && isParentOf(compactor, target)
    ? Effect.succeed(target)
    : Effect.fail(invalid("A compactor's summaries are dialog. Transfer them only to its parent."))

/** Reads what `planCompaction` needs, and gives its plan with the edits that carry it out. */
export const prepareCompaction = Effect.fnUntraced(function* (
  repo: Repository,
  source: Omit<TransferSource, "compaction">,
  dispatch: DispatchCommit,
  parent: Agent,
) {
  const { agent: compactor } = source
  const layout = yield* layoutOfAgent(repo, compactor)
  const dialogAt = (commit: string) => listFiles(repo, commit, dialogPaths(layout))
  const sinceFork = [parent.record.commit, `^${dispatch.commit}`]
  const grep = `--grep=${sourcePattern(compactor.id)}`
  const [lastTransfer] = yield* listCommits(repo, sinceFork, ["-1", "--first-parent", grep])
  const landedAt = sourcesOf(lastTransfer?.message ?? "")[0]?.commit ?? dispatch.commit
  const log = yield* listChanges(repo, parent.record.commit, [dispatch.commit], dialogPaths(layout))
  const [own, parents] = [yield* dialogAt(source.record), yield* dialogAt(parent.record.commit)]
  const plan = planCompaction({
    layout,
    born: byPath(yield* dialogAt(dispatch.commit)),
    landed: byPath(yield* dialogAt(landedAt)),
    compactor: byPath(own),
    parent: byPath(parents),
    touched: new Set(log.flatMap(({ changes }) => pathsOf(changes))),
    transcript: (yield* readTranscript(repo, parents, layout)).transcript,
  })
  const summaries = own
    .filter(({ path }) => plan.write.includes(path))
    .map(({ path, ...version }) => ({ path, version }))
  const work = yield* changedWork(repo, layout, firstWorkOf(dispatch), source.work)
  return {
    edits: [...deleting(plan.remove), ...summaries],
    paths: [...plan.remove, ...plan.write],
    // In a parent of the other layout, a summary would land among the project's files.
    conflicts: (yield* layoutOfAgent(repo, parent)) === layout ? plan.conflicts : plan.write,
    leftOut: Arr.dedupe([...source.leftOut, ...plan.leftOut, ...work]),
  }
})

export const transferSummaries = Effect.fnUntraced(function* (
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
    const refused = { agent: id, into: parent.id, paths: conflicts, command: commandOf(repo, id, options) }
    return yield* new TransferConflict({ ...refused, reason: { _tag: "SummariesClash" }, needsCommits: [] })
  }
  const message = compactionMessage({ name: id, commit: source.record }, options.message)
  const commit = edits.length === 0 ? null : (yield* commitStep(repo, parent, { message, edits })).record
  return { commit, paths, leftOut, skipped: [] }
})
