// What `append --all` and `commitWork` take from a worktree: the work, and the changes to the agent's own files.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Layout } from "forkleaf/core"
import { parseEntryPath } from "#core/context/entryFile"
import { COMPACTOR_ROLE, dialogPaths, inLayout, isWithin } from "#core/dialog"
import { type Agent, isOwnRecord } from "../../repo/branches.ts"
import { findDispatch } from "../../repo/commits.ts"
import { exists, onDisk, textOf } from "../../repo/disk.ts"
import { refuse } from "../../repo/InvalidRequest.ts"
import { type Change, listFiles, pathsOf, readRef } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { gitDirOf } from "../../repo/worktree.ts"
import { recordsOf } from "../../runner/command.ts"
import { hasOwnFolder, makeOwnFolder, noteSeen, OWN_FOLDER, readOwnChanges } from "../../writing/ownFolder.ts"
import { stageAll } from "../../writing/stageAll.ts"
import { deleting, type Edit } from "../../writing/writeCommits.ts"
import { isKeeperChild } from "./keepers.ts"

export interface Staged {
  /** How the index differs from the branch, and whether that is worth a commit. */
  readonly changes: ReadonlyArray<Change>
  readonly isChanged: boolean
  /** The commits of a merge that the worker has left for us to commit. */
  readonly merged: ReadonlyArray<string>
  /** What the record's commit must do beside those changes. */
  readonly edits: ReadonlyArray<Edit>
  /** The paths of the record that change with this step. */
  readonly ownPaths: ReadonlyArray<string>
  /** The files that are never committed. */
  readonly leftOut: ReadonlyArray<string>
  /** Tidies the worktree once the step has landed. Nothing depends on it. */
  readonly afterwards: Effect.Effect<void>
}

/** The files of a record that `.forkleaf/` shows: a keeper's whole dialog, and any other agent's skills. */
export const shownPaths = (isKeeper: boolean): ReadonlyArray<string> =>
  isKeeper ? dialogPaths("nested") : [inLayout("skills", "nested")]

export const shownFiles = Effect.fnUntraced(function* (repo: Repository, agent: Agent) {
  const dispatch = yield* findDispatch(repo, agent)
  return yield* listFiles(repo, agent.record.commit, shownPaths(dispatch !== undefined && isKeeperChild(dispatch, {})))
})

/** A folder that is gone, as after `git clean -x`, deletes nothing. It is simply made again. */
export const ensureOwnFolder = Effect.fnUntraced(function* (repo: Repository, agent: Agent, worktree: string) {
  if (isOwnRecord(agent) || (yield* onDisk(() => hasOwnFolder(worktree)))) return
  yield* makeOwnFolder(repo, worktree, yield* shownFiles(repo, agent))
})

/** The deletions that do not count: of the goal, which tells the layout, and of entries, unless a compactor made them. */
const refusedDeletions = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent,
  layout: Layout,
  deleted: ReadonlyArray<string>,
) {
  const entries = deleted.filter((path) => parseEntryPath(path, layout))
  const mayDelete = entries.length === 0 || (yield* findDispatch(repo, agent))?.role === COMPACTOR_ROLE
  return new Set([inLayout("goal.md", layout), ...(mayDelete ? [] : entries)])
})

type Committed = ReadonlyArray<Change>

const stageApart = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent,
  worktree: string,
  committed: Committed,
) {
  yield* ensureOwnFolder(repo, agent, worktree)
  const { written, deleted, seen } = yield* onDisk(() => readOwnChanges(worktree, agent.commit))
  const refused = yield* refusedDeletions(repo, agent, "nested", deleted)
  // What git tracks there came with a merge or a checkout, and may be another agent's dialog.
  const listing = repo.git("read", ["ls-files", "-z", "--", OWN_FOLDER], { cwd: worktree })
  const tracked = new Set(written.length === 0 ? [] : recordsOf(yield* listing))
  const [taken, dropped] = [
    written.filter(({ path }) => !tracked.has(path)),
    deleted.filter((one) => !refused.has(one)),
  ]
  const work = yield* stageAll(repo, agent, worktree, { forced: [], committed })
  const note = written.length + deleted.length === 0 ? Effect.void : onDisk(() => noteSeen(worktree, seen))
  return { ...work, edits: [...deleting(dropped), ...taken], ownPaths: [...dropped, ...pathsOf(taken)], note }
})

const stageTogether = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent,
  worktree: string,
  layout: Layout,
  committed: Committed,
) {
  const isOnDisk = (path: string) => onDisk(() => exists(join(worktree, path)))
  // Committed, this file would turn a flat agent's dialog into work that can be transferred.
  const marker = inLayout("goal.md", "nested")
  if (layout === "flat" && (yield* isOnDisk(marker)))
    return yield* refuse({ _tag: "ReservedPath", worktree, path: marker })
  // No ignore rule may swallow the agent's own files.
  const folder = layout === "nested" ? OWN_FOLDER : "summary"
  const work = yield* stageAll(repo, agent, worktree, { forced: (yield* isOnDisk(folder)) ? [folder] : [], committed })
  const own = work.changes.filter(({ path }) => isWithin(path, repo.ownPaths(layout)))
  const deleted = own.filter(({ after }) => after === undefined)
  const refused = yield* refusedDeletions(repo, agent, layout, pathsOf(deleted))
  const edits = deleted.filter(({ path }) => refused.has(path)).map(({ path, before }) => ({ path, version: before }))
  return { ...work, edits, ownPaths: pathsOf(own), note: Effect.void }
})

/** Committed without its second parent, a merge would pass the other branch's commits off as the agent's work. */
const settledMerge = Effect.fnUntraced(function* (repo: Repository, agent: Agent, worktree: string) {
  const merging = yield* onDisk(() => textOf(join(gitDirOf(worktree), "MERGE_HEAD")))
  if (merging === undefined) return []
  const here: Repository = { ...repo, git: (op, args, options) => repo.git(op, args, { ...options, cwd: worktree }) }
  const unmerged = recordsOf(yield* here.git("read", ["ls-files", "-z", "--unmerged"]))
  // Once an earlier step has staged the conflicts, only the moved tip shows that nobody settled them.
  const isSettled = unmerged.length === 0 && (yield* readRef(here, "ORIG_HEAD")) === agent.commit
  return isSettled ? merging.trim().split("\n") : []
})

export const stage = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent,
  worktree: string,
  layout: Layout,
  committed: Committed = [],
) {
  const merged = yield* settledMerge(repo, agent, worktree)
  const { note, ...found } = yield* isOwnRecord(agent)
    ? stageTogether(repo, agent, worktree, layout, committed)
    : stageApart(repo, agent, worktree, committed)
  const endMerge = merged.length === 0 ? Effect.void : repo.git("commit", ["merge", "--quit"], { cwd: worktree })
  const isChanged = found.changes.length > 0 || merged.length > 0
  const staged: Staged = { ...found, isChanged, merged, afterwards: Effect.ignore(Effect.andThen(note, endMerge)) }
  return staged
})
