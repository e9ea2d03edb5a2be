// The steps that change refs and worktrees. The caller of each holds the branch's lock.
import { rmSync } from "node:fs"
import { basename, join } from "node:path"
import * as Effect from "effect/Effect"
import type { GitErrors } from "../GitError.ts"
import type { Agent, Tip } from "../repo/branches.ts"
import { exists, onDisk } from "../repo/disk.ts"
import { asLines, type TreeFile } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { runFolderOf } from "../repo/runs.ts"
import { adminDirOf, discardUnfinished, discardWorktree } from "../repo/worktree.ts"
import type { GitOutput } from "../runner/command.ts"
import { addWorktree } from "./addWorktree.ts"
import { checkOut, patiently, rehearse } from "./checkOut.ts"
import { copyIncludedFiles } from "./includedFiles.ts"
import { beginStep, endStep, journaled, type Move, type RefMove, refMovesOf, type Step } from "./journal.ts"
import { makeOwnFolder, OWN_FOLDER } from "./ownFolder.ts"
import { type NewCommit, writeCommit } from "./writeCommits.ts"

const printMove = ({ ref, from, to }: RefMove): string => {
  if (from === "") return `create ${ref} ${to}`
  return to === "" ? `delete ${ref} ${from}` : `update ${ref} ${to} ${from}`
}

/** One transaction. git does nothing unless each ref is still at its `from`, and it has read to the last line. */
export const moveRefs = <const Op extends string>(
  repo: Repository,
  op: Op,
  moves: ReadonlyArray<RefMove>,
): Effect.Effect<GitOutput, GitErrors<Op>> => {
  const stdin = asLines(["start", ...moves.map(printMove), "commit"])
  return patiently(repo.git(op, ["update-ref", "-m", "forkleaf", "--stdin"], { stdin }))
}

/** Moves a branch and the refs that go with it. If it is given a worktree, it brings that along. */
export const moveBranch = Effect.fnUntraced(function* (repo: Repository, fields: Omit<Move, "_tag">) {
  const move: Move = { _tag: "Move", ...fields }
  const { worktree } = move
  yield* beginStep(repo, move)
  yield* (worktree === null ? Effect.void : rehearse(repo, worktree, move)).pipe(
    Effect.andThen(moveRefs(repo, "commit", refMovesOf(move))),
    Effect.tapError(() => beginStep(repo, { ...move, givenUp: true })),
  )
  if (worktree !== null) yield* checkOut(repo, worktree, move)
  yield* endStep(repo, move)
}, Effect.uninterruptible)

/** Moves refs that go with a branch, which itself stays where it is. */
export const moveRefsBeside = (
  repo: Repository,
  { ref, commit }: Tip,
  others: ReadonlyArray<RefMove>,
): ReturnType<typeof moveBranch> =>
  moveBranch(repo, { ref, worktree: null, from: commit, to: commit, staged: commit, others })

/** Adds a commit to a record, and moves nothing else. That takes one process. */
export const advanceRecord = Effect.fnUntraced(function* (repo: Repository, { ref, record }: Agent, commit: NewCommit) {
  const write = patiently(writeCommit(repo, { ...commit, advances: record.ref }))
  return yield* journaled(repo, { _tag: "Stage", ref, worktree: null }, write)
}, Effect.uninterruptible)

/** What a new worktree is made from. */
export interface Checkout extends Tip {
  readonly worktree: string | null
  /** Where its ignored files come from, if not from the main worktree. */
  readonly parentsWorktree: string | null
  /** The files of its record that `.forkleaf/` shows. Nothing, if the record is the branch. */
  readonly shown: ReadonlyArray<TreeFile> | undefined
}

const furnish = Effect.fnUntraced(function* (repo: Repository, checkout: Checkout, worktree: string) {
  yield* addWorktree(repo, checkout.ref, checkout.commit, worktree)
  const isFlat = checkout.shown === undefined && !(yield* onDisk(() => exists(join(worktree, OWN_FOLDER, "goal.md"))))
  yield* copyIncludedFiles(repo, "create worktree", checkout.parentsWorktree, worktree, isFlat)
  if (checkout.shown !== undefined) yield* makeOwnFolder(repo, worktree, checkout.shown)
})

/** Makes the worktree first and the refs last, so that an agent exists either whole or not at all. */
export const createRefsAndWorktree = Effect.fnUntraced(function* <E>(
  repo: Repository,
  checkout: Checkout,
  refs: Effect.Effect<ReadonlyArray<Tip>, E>,
) {
  const { ref, worktree } = checkout
  const step: Step = { _tag: "Create", ref, worktree }
  const makeRefs = Effect.fnUntraced(function* (tips: ReadonlyArray<Tip>) {
    const others = tips.map((tip): RefMove => ({ ref: tip.ref, from: "", to: tip.commit }))
    const deletions = tips.map((tip) => Effect.ignore(repo.git("commit", ["update-ref", "-d", tip.ref, tip.commit])))
    yield* beginStep(repo, { ...step, others })
    yield* Effect.onError(moveRefs(repo, "commit", others), () => Effect.all(deletions))
  })
  const create = (worktree === null ? Effect.void : furnish(repo, checkout, worktree)).pipe(
    Effect.andThen(refs),
    Effect.flatMap(makeRefs),
  )
  const undo = Effect.andThen(
    onDisk(() => discardWorktree(repo, ref, worktree)),
    endStep(repo, step),
  )
  yield* journaled(
    repo,
    step,
    Effect.onError(create, () => Effect.ignore(undo)),
  )
})

/** Makes the worktree of a branch that exists. */
export const restoreWorktree = Effect.fnUntraced(function* (repo: Repository, checkout: Checkout, worktree: string) {
  const { ref } = checkout
  // git may still have an entry for a worktree that someone deleted.
  yield* onDisk(() => rmSync(join(adminDirOf(repo, ref), "index"), { force: true }))
  const undo = Effect.ignore(onDisk(() => discardUnfinished(repo, ref, worktree)))
  yield* journaled(
    repo,
    { _tag: "Restore", ref, worktree },
    Effect.onError(furnish(repo, checkout, worktree), () => undo),
  )
})

/** Deletes what this machine holds of an agent whose refs are gone: its logs and its worktree. */
export const discardTraces = (repo: Repository, { ref, worktree }: Step): void => {
  rmSync(runFolderOf(repo, basename(ref)), { recursive: true, force: true, maxRetries: 3 })
  discardWorktree(repo, ref, worktree)
}

/** The retired ref is made before the others go, and the worktree goes last. */
export const retireAgent = Effect.fnUntraced(function* (repo: Repository, step: Extract<Step, { _tag: "Retire" }>) {
  const retire = Effect.andThen(
    moveRefs(repo, "remove", refMovesOf(step)),
    onDisk(() => discardTraces(repo, step)),
  )
  yield* journaled(repo, step, retire)
}, Effect.uninterruptible)
