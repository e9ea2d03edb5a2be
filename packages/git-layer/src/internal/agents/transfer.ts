import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ancestorsOf, COMPACTOR_ROLE } from "#core/rules"
import { InvalidRequest, listed, type Paths } from "../errors.ts"
import { decodeInput, optionalText } from "../input.ts"
import { recordSent } from "../merging/ledger.ts"
import { filesSent, filesWithMarkers, type Merged, mergeWork, originalPathOf } from "../merging/merge.ts"
import { requireOnBranch } from "../repo/activity.ts"
import { type Agent, type Branch, HEADS, listBranches, pickAgent, pickBranch } from "../repo/branches.ts"
import { compactionMessage, transferMessage, updateMessage } from "../repo/commitMessages.ts"
import { type DispatchCommit, findDispatch } from "../repo/commits.ts"
import { layoutAt, pathsOf } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { requireLinked, uncommittedPaths } from "../repo/worktree.ts"
import { recoverAbandoned } from "../writing/recovery.ts"
import { applying } from "../writing/writeCommits.ts"
import { asWriterOf, commitOn } from "../writing/writer.ts"
import { prepareCompaction } from "./compaction.ts"
import { strayFiles, workOnOwnPaths } from "./leftOut.ts"

/** What a transfer brought. */
export interface Transferred {
  /** `null` if there was nothing new. */
  readonly commit: string | null
  readonly paths: ReadonlyArray<string>
  /** Work that stayed behind. */
  readonly leftOut: ReadonlyArray<string>
}

/** What an update did. The files in `conflicts` must be settled before a transfer. */
export interface Updated {
  /** `null` if there was nothing new. */
  readonly commit: string | null
  readonly conflicts: ReadonlyArray<string>
}

/** The agent and the target both changed `paths`. Nothing was changed. */
export class TransferConflict extends Data.TaggedError("TransferConflict")<{
  readonly agent: string
  readonly into: string
  readonly paths: Paths
  /** Those of `paths` in which the work builds on commits of the project that the target lacks. */
  readonly needsCommits?: Paths
}> {
  override get message(): string {
    const { agent, into, paths, needsCommits } = this
    const what = `The work of ${agent} conflicts with ${into} in ${listed(paths)}. Nothing was changed.`
    const how = "Update the agent from that branch, settle those files (a compactor renames them), and transfer again."
    if (needsCommits === undefined) return `${what} ${how}`
    return `${what} In ${listed(needsCommits)} it builds on commits that are not the agent's and that ${into} lacks: merge those into ${into} first, if they belong there. Otherwise: ${how}`
  }
}

/** The files at `paths` still hold the conflict markers that `update` committed. */
export class UnresolvedConflicts extends Data.TaggedError("UnresolvedConflicts")<{
  readonly agent: string
  readonly paths: Paths
}> {
  override get message(): string {
    return `${this.agent} still has conflict markers in ${listed(this.paths)}. Edit those files, commit them, and transfer again.`
  }
}

const sourceOf = ({ id, ref, commit }: Branch) => ({ name: id ?? ref.slice(HEADS.length), commit })

const conflict = (
  agent: Agent,
  target: Branch,
  conflicts: ReadonlyArray<string>,
  withheld: ReadonlyArray<string> = [],
) => {
  const paths = [...new Set(conflicts.map(originalPathOf))]
  const needsCommits = paths.filter((path) => withheld.includes(path))
  const into = sourceOf(target).name
  return new TransferConflict({ agent: agent.id, into, paths, ...(needsCommits.length > 0 && { needsCommits }) })
}

const shallow = (agent: Agent, other: Branch) =>
  new InvalidRequest({
    message:
      `This clone is shallow, and lacks the history that shows what ${agent.id} and ${sourceOf(other).name} share. ` +
      `Nothing was changed. Run "git fetch --unshallow", and try again.`,
  })

/** An agent, and the branch that it exchanges work with: the one named, or else its parent. */
const findBothSides = Effect.fnUntraced(function* (repo: Repository, wanted: string, named: string | undefined) {
  const branches = yield* listBranches(repo, HEADS)
  const agent = yield* pickAgent(repo, branches, wanted)
  const parent = ancestorsOf(agent.id).at(-1)
  const other =
    named === undefined ? branches.find(({ id }) => id && id === parent) : yield* pickBranch(repo, branches, named)
  if (other !== undefined && other.ref !== agent.ref)
    return { agent, other, isParent: other.id !== undefined && other.id === parent }
  const why =
    other !== undefined
      ? "is the branch that was named"
      : parent === undefined
        ? "is a root"
        : "has outlived its parent"
  return yield* new InvalidRequest({ message: `${agent.id} ${why}. Name the other branch, such as main.` })
})

/** The ledger is written first: a version that it lists in vain does less harm than one that it lacks. */
const commitMerge = Effect.fnUntraced(function* (repo: Repository, target: Branch, merged: Merged, message: string) {
  yield* recordSent(repo, yield* filesSent(repo, merged), target.ref)
  return yield* commitOn(repo, target, applying(merged.changes), message)
})

const landWork = Effect.fnUntraced(function* (repo: Repository, agent: Agent, target: Branch) {
  const merged = (yield* mergeWork(repo, agent, target, "transfer")) ?? (yield* shallow(agent, target))
  if (merged.conflicts.length > 0) return yield* conflict(agent, target, merged.conflicts, merged.base.withheld)
  if (merged.changes.length === 0) return { commit: null, paths: [], leftOut: [] }
  const marked = yield* filesWithMarkers(repo, merged)
  if (marked.length > 0) return yield* new UnresolvedConflicts({ agent: agent.id, paths: marked })
  const commit = yield* commitMerge(repo, target, merged, transferMessage(sourceOf(agent)))
  return { commit, paths: pathsOf(merged.changes), leftOut: [] }
})

const landCompaction = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent,
  dispatch: DispatchCommit,
  parent: Branch,
) {
  const { edits, paths, conflicts, leftOut } = yield* prepareCompaction(repo, agent, dispatch, parent)
  if (conflicts.length > 0) return yield* conflict(agent, parent, conflicts)
  const commit = edits.length === 0 ? null : yield* commitOn(repo, parent, edits, compactionMessage(sourceOf(agent)))
  return { commit, paths, leftOut }
})

export const transfer = Effect.fn("Agents.transfer")(function* (repo: Repository, wanted: string, options: unknown) {
  const { into } = yield* decodeInput(Schema.Struct({ into: optionalText }), "the options of transfer", options)
  // An unfinished write would make the agent's worktree look changed.
  yield* recoverAbandoned(repo)
  const { agent, other, isParent } = yield* findBothSides(repo, wanted, into)
  const dispatch = yield* findDispatch(repo, agent)
  const compaction = dispatch?.role === COMPACTOR_ROLE ? dispatch : undefined
  if (compaction !== undefined && !isParent) {
    return yield* new InvalidRequest({
      message: "A compactor's summaries are dialog. Transfer them only to its parent.",
    })
  }
  // Read first, so that nothing can fail once the commit has landed.
  yield* requireLinked(repo, agent)
  yield* requireOnBranch(repo, agent)
  const layout = yield* layoutAt(repo, agent.commit)
  const uncommitted = yield* uncommittedPaths(repo, agent.worktree)
  const strays = yield* strayFiles(repo, agent.commit, layout)
  const isWorker = dispatch !== undefined && compaction === undefined
  const misplaced = isWorker ? yield* workOnOwnPaths(repo, dispatch.commit, agent.commit, layout) : []
  const { commit, paths, leftOut } = yield* compaction === undefined
    ? asWriterOf(repo, other, (target) => landWork(repo, agent, target))
    : asWriterOf(repo, other, (parent) => landCompaction(repo, agent, compaction, parent))
  return { commit, paths, leftOut: [...new Set([...uncommitted, ...strays, ...misplaced, ...leftOut])] }
})

export const update = Effect.fn("Agents.update")(function* (repo: Repository, wanted: string, options: unknown) {
  const { from } = yield* decodeInput(Schema.Struct({ from: optionalText }), "the options of update", options)
  const { agent: seen, other } = yield* findBothSides(repo, wanted, from)
  return yield* asWriterOf(
    repo,
    seen,
    Effect.fnUntraced(function* (agent) {
      const merged = (yield* mergeWork(repo, agent, other, "update")) ?? (yield* shallow(agent, other))
      const { changes, conflicts } = merged
      // A conflict in a binary file changes nothing, but the commit must still record that it was seen.
      if (changes.length === 0 && conflicts.length === 0) return { commit: null, conflicts }
      return { commit: yield* commitMerge(repo, agent, merged, updateMessage(agent.id, sourceOf(other))), conflicts }
    }),
  )
})
