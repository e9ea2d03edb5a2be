// The steps that change refs and worktrees. The caller of each holds the branch's lock.
import { rmSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { GitError } from "../../GitError.ts"
import { type GitOutput, lineOf } from "../../runner/command.ts"
import type { Repository } from "../repo/repository.ts"
import { discardUnfinished, discardWorktree, recordDirOf } from "../repo/worktree.ts"
import { onDisk } from "../system.ts"
import { addWorktree } from "./addWorktree.ts"
import { checkOut, patiently, rehearse } from "./checkOut.ts"
import { copyIncludedFiles } from "./includedFiles.ts"
import { beginStep, endStep, journaled, type Move, type Step } from "./journal.ts"

/** git does nothing unless the ref is still at `from`. An empty `from` means that it must not exist. */
export const moveRef = (
  repo: Repository,
  { ref, from, to }: Pick<Move, "ref" | "from" | "to">,
): Effect.Effect<GitOutput, GitError<"commit">> =>
  patiently(repo.git("commit", ["update-ref", "-m", "forkleaf", ref, to, from]))

/** Moves a branch, and brings its worktree along. */
export const moveBranch = Effect.fnUntraced(function* (repo: Repository, fields: Omit<Move, "_tag">) {
  const move: Move = { _tag: "Move", ...fields }
  const { worktree } = move
  yield* beginStep(repo, move)
  yield* (worktree === null ? Effect.void : rehearse(repo, worktree, move)).pipe(
    Effect.andThen(moveRef(repo, move)),
    Effect.tapError(() => beginStep(repo, { ...move, givenUp: true })),
  )
  if (worktree !== null) yield* checkOut(repo, worktree, move)
  yield* endStep(repo, move)
}, Effect.uninterruptible)

/** Stages everything in a worktree, and what is ignored below `forced`. Gives the tree. */
export const stageAll = Effect.fnUntraced(function* (
  repo: Repository,
  ref: string,
  cwd: string,
  forced: ReadonlyArray<string>,
) {
  const git = (...args: ReadonlyArray<string>) => patiently(repo.git("commit", args, { cwd }))
  const stage = git("add", "--all", "--sparse").pipe(
    Effect.andThen(forced.length === 0 ? Effect.void : git("add", "--force", "--sparse", "--", ...forced)),
    Effect.andThen(git("write-tree")),
  )
  return lineOf(yield* journaled(repo, { _tag: "Stage", ref, worktree: cwd }, stage))
})

/** Makes the worktree first and the branch last, so that an agent exists either whole or not at all. */
export const createBranch = Effect.fnUntraced(function* (
  repo: Repository,
  ref: string,
  commit: string,
  worktree: string | null,
  parentsWorktree: string | null,
) {
  const step: Step = { _tag: "Create", ref, worktree }
  const undo = Effect.ignore(repo.git("commit", ["update-ref", "-d", ref, commit])).pipe(
    Effect.andThen(onDisk(() => discardWorktree(repo, ref, worktree))),
    Effect.andThen(endStep(repo, step)),
  )
  const create = Effect.gen(function* () {
    if (worktree === null) return yield* Effect.asVoid(moveRef(repo, { ref, from: "", to: commit }))
    yield* addWorktree(repo, ref, commit, worktree)
    yield* copyIncludedFiles(repo, "create worktree", parentsWorktree, worktree)
  })
  yield* journaled(
    repo,
    step,
    Effect.onError(create, () => Effect.ignore(undo)),
  )
})

/** Makes the worktree of a branch that exists. */
export const restoreWorktree = Effect.fnUntraced(function* (
  repo: Repository,
  ref: string,
  commit: string,
  worktree: string,
) {
  // git may still have a record of a worktree that someone deleted.
  yield* onDisk(() => rmSync(join(recordDirOf(repo, ref), "index"), { force: true }))
  const undo = Effect.ignore(onDisk(() => discardUnfinished(repo, ref, worktree)))
  const restore = Effect.andThen(
    addWorktree(repo, ref, commit, worktree),
    copyIncludedFiles(repo, "create worktree", null, worktree),
  )
  yield* journaled(
    repo,
    { _tag: "Restore", ref, worktree },
    Effect.onError(restore, () => undo),
  )
})

/** The tip is kept before the branch goes, and the worktree goes last. */
export const retireBranch = Effect.fnUntraced(function* (repo: Repository, step: Extract<Step, { _tag: "Retire" }>) {
  const { ref, retiredRef, commit, worktree } = step
  const stdin = `update ${retiredRef} ${commit}\ndelete ${ref} ${commit}\n`
  const retire = Effect.andThen(
    patiently(repo.git("remove", ["update-ref", "--stdin"], { stdin })),
    onDisk(() => discardWorktree(repo, ref, worktree)),
  )
  yield* journaled(repo, step, retire)
}, Effect.uninterruptible)
