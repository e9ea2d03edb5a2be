// One step of an agent: changes to its record, the worktree's changes, or both. All that it moves, it moves at once.
import * as Effect from "effect/Effect"
import { UncommittedChanges } from "../errors.ts"
import { type Agent, isOwnRecord } from "../repo/branches.ts"
import { recordMessage, workMessage } from "../repo/commitMessages.ts"
import { diffTrees } from "../repo/objects.ts"
import { noteAgent } from "../repo/recent.ts"
import type { Repository } from "../repo/repository.ts"
import { untrackedInTheWay } from "../repo/worktree.ts"
import { moveBranch } from "../writing/steps.ts"
import { type Edit, type NewCommit, writeCommits } from "../writing/writeCommits.ts"
import { commitOn } from "../writing/writer.ts"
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
  const { staged, entry, message } = step
  const edits = [...(staged?.edits ?? []), ...(step.edits ?? []), ...(entry ? [entry] : [])]
  const commits: Array<NewCommit> = []
  if (staged?.isChanged)
    commits.push({ parents: [commit, ...staged.merged], tree: staged.tree, edits: [], message: workMessage(id) })
  if (edits.length > 0)
    commits.push({ parents: [record.commit, staged?.isChanged ? 0 : commit], edits, message: recordMessage(message) })
  if (commits.length === 0) return { record: record.commit, work: commit }

  const ids = yield* writeCommits(repo, "commit", commits)
  const stepped: Stepped = {
    work: (staged?.isChanged && ids[0]) || commit,
    record: (edits.length > 0 && ids.at(-1)) || record.commit,
  }
  const others = edits.length === 0 ? [] : [{ ref: record.ref, from: record.commit, to: stepped.record }]
  yield* moveBranch(repo, { ref, worktree: null, from: commit, to: stepped.work, staged: commit, others })
  noteAgent(repo, {
    ...agent,
    commit: stepped.work,
    head: agent.head && { ...agent.head, tree: staged?.tree ?? agent.head.tree },
    record: { ref: record.ref, commit: stepped.record },
    recordedWork: edits.length === 0 ? agent.recordedWork : stepped.work,
  })
  return stepped
})

/** One commit has both, and the record's files must follow it in the worktree. */
const commitTogether = Effect.fnUntraced(function* (repo: Repository, agent: Agent, step: Step) {
  const { ref, commit: from, worktree } = agent
  const { staged, entry, message } = step
  if (step.edits !== undefined) return yield* commitOn(repo, agent, step.edits, message)
  if (entry === undefined && !staged?.isChanged) return from

  const restored = staged?.edits ?? []
  const edits = [...restored, ...(entry ? [entry] : [])]
  const parents = [from, ...(staged?.merged ?? [])]
  const [to = ""] = yield* writeCommits(repo, "commit", [{ parents, tree: staged?.tree, edits, message }])
  const index = staged?.tree ?? from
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
  yield* step.staged?.afterwards ?? Effect.void
  return stepped
})
