import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { optionalSwitch, optionalText, Options } from "#core/input/decode"
import { filesWithMarkers, needingCommits, planTransfer } from "../../merging/plan.ts"
import { type Branch, nameOf } from "../../repo/branches.ts"
import { decodeRequest } from "../../repo/InvalidRequest.ts"
import { pickAgent } from "../../repo/lookUp.ts"
import { type Change, diffTrees } from "../../repo/objects.ts"
import { type Patch, patchBetween } from "../../repo/patches.ts"
import type { Repository } from "../../repo/repository.ts"
import { withScratchObjects } from "../../repo/scratch.ts"
import { applying, writeCommits } from "../../writing/writeCommits.ts"
import { isLocal, listAllBranches, otherSideOf, readPair } from "./sides.ts"
import { readSource, type TransferSource } from "./source.ts"
import { prepareCompaction, requireParent } from "./summaries.ts"

interface ChangedFile {
  readonly path: string
  readonly status: "added" | "modified" | "deleted" | "renamed"
  /** The old path of a renamed file. */
  readonly from?: string
}

/** What a transfer would bring. Conflicts appear in the patch with their markers. */
export interface Diff extends Patch {
  /** The agent's tip, or `at`. Give it to `transfer` as `at`, and nothing that came later lands. */
  readonly commit: string
  /** The branch, or the id of the agent, that would get the work. */
  readonly into: string
  readonly files: ReadonlyArray<ChangedFile>
  /** The files that would stop the transfer: both sides changed them, or nobody has settled them after an update. */
  readonly conflicts: ReadonlyArray<string>
  /** Those of `conflicts` that an update has left already, so that another would not help. */
  readonly unresolved: ReadonlyArray<string>
  /** Those in which the work builds on commits that the target lacks. */
  readonly needsCommits: ReadonlyArray<string>
  /** The files in which it would bring back work that was taken out, so that the transfer has to be told what to do. */
  readonly takenOut: ReadonlyArray<string>
  /** Work that would stay behind. */
  readonly leftOut: ReadonlyArray<string>
}

const fileOf = ({ path, renamedFrom, before, after }: Change): ChangedFile => {
  if (renamedFrom !== undefined) return { path, status: "renamed", from: renamedFrom.toString() }
  if (before === undefined) return { path, status: "added" }
  return { path, status: after === undefined ? "deleted" : "modified" }
}

const rehearse = Effect.fnUntraced(function* (
  repo: Repository,
  branches: ReadonlyArray<Branch>,
  source: TransferSource,
  target: Branch,
  onlyNew: boolean,
) {
  const { agent, work, record, compaction, leftOut } = source
  if (compaction !== undefined) {
    const parent = yield* requireParent(agent, target)
    const { edits, conflicts, leftOut } = yield* prepareCompaction(repo, source, compaction, parent)
    const warnings = { conflicts, unresolved: conflicts, needsCommits: [], takenOut: [], leftOut }
    return { onto: parent.record.commit, edits, commit: record, ...warnings }
  }
  const { history, other } = yield* readPair(repo, branches, agent, work, target)
  const plan = yield* planTransfer(history, agent, work, other)
  const outcome = onlyNew ? plan.onlyNew : plan.again
  const marked = yield* filesWithMarkers(history, plan.had, outcome)
  const conflicts = Arr.dedupe([...outcome.conflicts, ...marked, ...plan.unsettled])
  const unresolved = Arr.difference(conflicts, outcome.conflicts)
  const isInConflict = outcome.conflicts.length > 0
  const needsCommits = isInConflict ? yield* needingCommits(history, agent, work, other, outcome.conflicts) : []
  const warnings = { conflicts, unresolved, needsCommits, takenOut: onlyNew ? [] : plan.takenOut, leftOut }
  return { onto: target.commit, edits: applying(outcome.changes), commit: work, ...warnings }
})

const DiffInput = Options({ into: optionalText, at: optionalText, onlyNew: optionalSwitch })

export const diff = Effect.fn("Agents.diff")(function* (real: Repository, wanted: string, options: unknown) {
  const { into, at, onlyNew = false } = yield* decodeRequest("diff", DiffInput, options)
  const repo = yield* withScratchObjects(real)
  const branches = yield* listAllBranches(repo)
  const local = branches.filter(isLocal)
  const agent = yield* pickAgent(repo, local, wanted)
  const source = yield* readSource(repo, agent, at)
  const target = yield* otherSideOf(repo, local, source.agent, into)
  const { onto, edits, commit, ...warnings } = yield* rehearse(repo, branches, source, target, onlyNew)
  // The very commit that a transfer would make, on no branch.
  const [landed = ""] = yield* writeCommits(repo, "merge", [{ parents: [onto], edits, message: "diff\n" }])
  const files = (yield* diffTrees(repo, onto, landed, ["-M"])).map(fileOf)
  const result: Diff = {
    commit,
    into: nameOf(target),
    files,
    ...(yield* patchBetween(repo, onto, landed)),
    ...warnings,
  }
  return result
}, Effect.scoped)
