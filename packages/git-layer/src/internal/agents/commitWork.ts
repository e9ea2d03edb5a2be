import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Layout } from "forkleaf/core"
import { COMPACTOR_ROLE, inLayout, parseEntryPath } from "#core/rules"
import { InvalidRequest, UncommittedChanges } from "../errors.ts"
import { decodeInput, optionalText } from "../input.ts"
import { requireOnBranch } from "../repo/activity.ts"
import { type Agent, findAgent } from "../repo/branches.ts"
import { workMessage } from "../repo/commitMessages.ts"
import { findDispatch } from "../repo/commits.ts"
import { type Change, diffTrees, layoutAt } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { untrackedInTheWay } from "../repo/worktree.ts"
import { exists, onDisk } from "../system.ts"
import { moveBranch, stageAll } from "../writing/steps.ts"
import { writeCommit } from "../writing/writeCommits.ts"
import { asWriterOf } from "../writing/writer.ts"
import { ownWork } from "./compaction.ts"

/** An agent's work, once it is all committed. */
export interface WorkCommitted {
  /** The tip. It is no new commit if nothing was uncommitted. */
  readonly commit: string
  /** The work files that have changed since the commit `since`, or else in this call. */
  readonly paths: ReadonlyArray<string>
}

/** The deletions that are undone: of the goal, which tells the layout, and of entries, unless a compactor made them. */
const refusedDeletions = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent,
  layout: Layout,
  changes: ReadonlyArray<Change>,
) {
  const deleted = changes.filter(({ after }) => after === undefined)
  const goal = deleted.filter(({ path }) => path === inLayout("goal.md", layout))
  const entries = deleted.filter(({ path }) => parseEntryPath(path, layout))
  const mayDelete = entries.length === 0 || (yield* findDispatch(repo, agent))?.role === COMPACTOR_ROLE
  return mayDelete ? goal : [...goal, ...entries]
})

/** The worktree's other changes, staged, for a commit to take along. */
interface Work {
  readonly tree: string
  readonly changes: ReadonlyArray<Change>
  readonly undone: ReadonlyArray<Change>
}

export const stageWork = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent,
  worktree: string,
  layout: Layout,
) {
  const isOnDisk = (path: string) => onDisk(() => exists(join(worktree, path)))
  // Committed, this file would turn a flat agent's dialog into work that can be transferred.
  const marker = inLayout("goal.md", "nested")
  if (layout === "flat" && (yield* isOnDisk(marker)))
    return yield* new UncommittedChanges({ worktree, paths: [marker] })
  // The project's ignore rules must not swallow a summary.
  const summaries = inLayout("summary", layout)
  const tree = yield* stageAll(repo, agent.ref, worktree, (yield* isOnDisk(summaries)) ? [summaries] : [])
  const changes = yield* diffTrees(repo, agent.commit, tree)
  const work: Work = { tree, changes, undone: yield* refusedDeletions(repo, agent, layout, changes) }
  return work
})

const commitUncommitted = Effect.fnUntraced(function* (repo: Repository, agent: Agent, layout: Layout) {
  const { id, ref, commit: from, worktree } = agent
  yield* requireOnBranch(repo, agent)
  if (worktree === null) return from
  const { tree, changes, undone } = yield* stageWork(repo, agent, worktree, layout)
  if (changes.length === 0) return from
  const edits = undone.map(({ bytes, before }) => ({ path: bytes, version: before }))
  const to = yield* writeCommit(repo, { parents: [from], tree, edits, message: workMessage(id) })
  const paths = yield* untrackedInTheWay(worktree, yield* diffTrees(repo, tree, to))
  if (paths.length > 0) return yield* new UncommittedChanges({ worktree, paths })
  yield* moveBranch(repo, { ref, worktree, from, to, staged: tree })
  return to
})

export const commitWork = Effect.fn("Agents.commitWork")(function* (
  repo: Repository,
  wanted: string,
  options: unknown,
) {
  const { since } = yield* decodeInput(Schema.Struct({ since: optionalText }), "the options of commitWork", options)
  if (since !== undefined && !/^[\da-f]{4,64}$/.test(since)) {
    return yield* new InvalidRequest({ message: "since is the id of a commit. Correct it." })
  }
  const commitAlone = Effect.fnUntraced(function* (agent: Agent) {
    const layout = yield* layoutAt(repo, agent.commit)
    const commit = yield* commitUncommitted(repo, agent, layout)
    const committed: WorkCommitted = { commit, paths: yield* ownWork(repo, since ?? agent.commit, commit, layout) }
    return committed
  })
  return yield* asWriterOf(repo, yield* findAgent(repo, wanted), commitAlone)
})
