// One step of an agent: changes to its record, the worktree's changes, or both. All that it moves, it moves at once.
import * as Effect from "effect/Effect"
import { type Agent, isOwnRecord } from "../../repo/branches.ts"
import { recordMessage, workMessage } from "../../repo/commitMessages.ts"
import { UncommittedChanges } from "../../repo/errors.ts"
import { diffTrees } from "../../repo/objects.ts"
import { noteAgent } from "../../repo/recent.ts"
import type { Repository } from "../../repo/repository.ts"
import { untrackedInTheWay } from "../../repo/worktree.ts"
import { advanceRecord, moveBranch } from "../../writing/steps.ts"
import { applying, type Edit, type NewCommit, writeCommits } from "../../writing/writeCommits.ts"
import { commitOn } from "../../writing/writer.ts"
import type { Staged } from "./staging.ts"

export interface Step {
  /** The message of the record's commit. */
  readonly message: string
  /** The file of a new entry. */
  readonly entry?: { readonly path: string; readonly content: string } | undefined
  /** Other changes to the record. */
  readonly edits?: ReadonlyArray<Edit> | undefined
  readonly staged?: Staged | undefined
}

/** Where the two refs are after a step. */
interface Stepped {
  readonly record: string
  readonly work: string
}

/** The index has the work already and the record is in no worktree, so no file is touched. */
const commitApart = Effect.fnUntraced(function* (repo: Repository, agent: Agent, step: Step) {
  const { id, ref, commit, record } = agent
  const { staged, entry } = step
  const edits = [...(staged?.edits ?? []), ...(step.edits ?? []), ...(entry ? [entry] : [])]
  const ofRecord = (work: string | number): NewCommit =>
    work === agent.recordedWork
      ? { parents: [record.commit], edits, message: recordMessage(step.message, work) }
      : { parents: [record.commit, work], edits, message: recordMessage(step.message) }
  if (!staged?.isChanged) {
    return {
      work: commit,
      record: edits.length === 0 ? record.commit : yield* advanceRecord(repo, agent, ofRecord(commit)),
    }
  }
  const ofWork: NewCommit = {
    parents: [commit, ...staged.merged],
    edits: applying(staged.changes),
    message: workMessage(id),
  }
  const [work = "", to = record.commit] = yield* writeCommits(repo, "commit", [
    ofWork,
    ...(edits.length === 0 ? [] : [ofRecord(0)]),
  ])
  const others = edits.length === 0 ? [] : [{ ref: record.ref, from: record.commit, to }]
  yield* moveBranch(repo, { ref, worktree: null, from: commit, to: work, staged: commit, others })
  return { work, record: to }
})

/** One commit has both, and the record's files must follow it in the worktree. */
const commitTogether = Effect.fnUntraced(function* (repo: Repository, agent: Agent, step: Step) {
  const { ref, commit: from, worktree } = agent
  const { staged, entry, message } = step
  if (step.edits !== undefined) return yield* commitOn(repo, agent, step.edits, message)
  if (entry === undefined && !staged?.isChanged) return from

  const [changed, restored] = [applying(staged?.changes ?? []), staged?.edits ?? []]
  const edits = [...changed, ...restored, ...(entry ? [entry] : [])]
  const [index = "", to = ""] = yield* writeCommits(repo, "commit", [
    { parents: [from], edits: changed, message, gives: "tree" },
    { parents: [from, ...(staged?.merged ?? [])], edits, message },
  ])
  const onlyFile = restored.length === 0 ? entry?.path : undefined
  if (worktree !== null) {
    const changes = onlyFile === undefined ? yield* diffTrees(repo, index, to) : [{ path: onlyFile, after: entry }]
    const paths = yield* untrackedInTheWay(worktree, changes)
    if (paths.length > 0) return yield* new UncommittedChanges({ worktree, paths })
  }
  yield* moveBranch(repo, { ref, worktree, from, to, staged: index, onlyFile })
  return to
})

/** Commits a step of an agent that the caller is the writer of. */
export const commitStep = Effect.fnUntraced(function* (repo: Repository, agent: Agent, step: Step) {
  const stepped: Stepped = isOwnRecord(agent)
    ? yield* Effect.map(commitTogether(repo, agent, step), (commit) => ({ record: commit, work: commit }))
    : yield* commitApart(repo, agent, step)
  const recordedWork = stepped.record === agent.record.commit ? agent.recordedWork : stepped.work
  noteAgent(repo, { ...agent, commit: stepped.work, record: { ...agent.record, commit: stepped.record }, recordedWork })
  yield* step.staged?.afterwards ?? Effect.void
  return stepped
})
