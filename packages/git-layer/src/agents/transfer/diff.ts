import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { optionalSwitch, optionalText, Options } from "#core/input/decode"
import { filesWithMarkers, planTransfer } from "../../merging/plan.ts"
import type { Branch } from "../../repo/branches.ts"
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
  /** The agent's tip. Give it to `transfer` as `at`, and nothing that came later lands. */
  readonly commit: string
  readonly files: ReadonlyArray<ChangedFile>
  /** The files that would stop the transfer: both sides changed them, or nobody has settled them after an update. */
  readonly conflicts: ReadonlyArray<string>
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
    return { onto: parent.record.commit, edits, commit: record, conflicts, takenOut: [], leftOut }
  }
  const { history, other } = yield* readPair(repo, branches, agent, work, target)
  const plan = yield* planTransfer(history, agent, work, other)
  const outcome = onlyNew ? plan.onlyNew : plan.again
  const marked = yield* filesWithMarkers(history, plan.had, outcome)
  const conflicts = Arr.dedupe([...outcome.conflicts, ...marked, ...plan.unsettled])
  const takenOut = onlyNew ? [] : plan.takenOut
  return { onto: target.commit, edits: applying(outcome.changes), commit: work, conflicts, takenOut, leftOut }
})

const DiffInput = Options({ into: optionalText, onlyNew: optionalSwitch })

export const diff = Effect.fn("Agents.diff")(function* (real: Repository, wanted: string, options: unknown) {
  const { into, onlyNew = false } = yield* decodeRequest("diff", DiffInput, options)
  const repo = yield* withScratchObjects(real)
  const branches = yield* listAllBranches(repo)
  const local = branches.filter(isLocal)
  const agent = yield* pickAgent(repo, local, wanted)
  const source = yield* readSource(repo, agent, undefined)
  const target = yield* otherSideOf(repo, local, source.agent, into)
  const { onto, edits, commit, ...warnings } = yield* rehearse(repo, branches, source, target, onlyNew)
  // The very commit that a transfer would make, on no branch.
  const [landed = ""] = yield* writeCommits(repo, "merge", [{ parents: [onto], edits, message: "diff\n" }])
  const files = (yield* diffTrees(repo, onto, landed, ["-M"])).map(fileOf)
  const result: Diff = { commit, files, ...(yield* patchBetween(repo, onto, landed)), ...warnings }
  return result
}, Effect.scoped)
