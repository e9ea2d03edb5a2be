import { copyFileSync, existsSync, lstatSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { activityOn } from "../repo/activity.ts"
import { LIVE, RECORDS } from "../repo/branches.ts"
import { exists, ifThere, onDisk, pause } from "../repo/disk.ts"
import { type Change, diffTrees, objectId, pathsOf, readRef } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { blockedFolderOf, discardUnfinished, gitDirOf } from "../repo/worktree.ts"
import { lineOf, recordsOf, withOp } from "../runner/command.ts"
import { checkOut, indexInfo } from "./checkOut.ts"
import {
  journaled,
  type Move,
  type PendingStep,
  pendingStepOf,
  refMovesOf,
  refsWithPendingSteps,
  type Step,
} from "./journal.ts"
import { ifUnlocked } from "./lock.ts"
import { discardTraces, moveRefs } from "./steps.ts"
import { writeCommit } from "./writeCommits.ts"

/** A lock file of git's belongs to a step only if it appeared this soon after the step began. */
const STEP_MILLIS = 10_000

const gitLocksOf = (repo: Repository, step: Step): ReadonlyArray<string> => {
  const record = step.ref.replace(LIVE, RECORDS)
  const refs = [step.ref, record, ...refMovesOf(step).map(({ ref }) => ref)].map((ref) => `${ref}.lock`)
  const shared = [...refs, "HEAD.lock", "packed-refs.lock", "packed-refs.new"]
  const own = ["index.lock", "HEAD.lock", "AUTO_MERGE.lock", ...(step._tag === "Create" ? ["locked"] : [])]
  const gitDir = step.worktree === null ? undefined : gitDirOf(step.worktree)
  return [
    ...shared.map((name) => join(repo.commonDir, name)),
    ...own.flatMap((name) => (gitDir === undefined ? [] : [join(gitDir, name)])),
  ]
}

/** A git process may have outlived the writer, so it gets a second to finish before its lock files are deleted. */
const clearGitLocks = Effect.fnUntraced(function* (repo: Repository, { step, begunAt }: PendingStep) {
  const leftBehind = () =>
    gitLocksOf(repo, step).filter((file) => {
      const stats = ifThere(() => statSync(file))
      const age = stats === undefined ? -1 : (stats.birthtimeMs || stats.mtimeMs) - begunAt
      return age >= 0 && age < STEP_MILLIS
    })
  for (let waits = 0; waits < 20 && (yield* onDisk(leftBehind)).length > 0; waits++) yield* pause(50)
  yield* onDisk(() => leftBehind().forEach((file) => rmSync(file, { force: true })))
})

const isCommitted = (content: Buffer, { before, after }: Change): boolean =>
  [before, after].some((version) => version !== undefined && objectId("blob", content, version.id) === version.id)

/** Takes a file out of the worktree. What is in neither commit may be an edit made since, so a copy is kept. */
const setAside = (worktree: string, rescueDir: string, change: Change): void => {
  const file = join(worktree, change.path)
  const stats = blockedFolderOf(worktree, change.path) === undefined ? ifThere(() => lstatSync(file)) : undefined
  if (stats === undefined || stats.isDirectory()) return
  if (stats.isFile() && stats.size > 0 && !isCommitted(readFileSync(file), change)) {
    mkdirSync(dirname(join(rescueDir, change.path)), { recursive: true })
    copyFileSync(file, join(rescueDir, change.path))
  }
  rmSync(file)
}

/** The changes of a move that `head` still has, and that the worktree has not followed. */
const staleChanges = Effect.fnUntraced(function* (repo: Repository, cwd: string, move: Move, head: string) {
  const differing = (...flags: ReadonlyArray<string>) => {
    const args = [
      "diff",
      ...flags,
      "--name-only",
      "-z",
      "--no-renames",
      "--no-relative",
      "--ignore-submodules=none",
      head,
      "--",
    ]
    return Effect.map(repo.git("read", args, { cwd }), (output) => recordsOf(output))
  }
  const behind = new Set([...(yield* differing("--cached")), ...(move.filesBehind ? yield* differing() : [])])
  const changedSince = new Set(pathsOf(yield* diffTrees(repo, move.to, head)))
  const changes = yield* diffTrees(repo, move.staged, move.to)
  return changes.filter(({ path, after }) => {
    // git no longer looks at a file that has left the index.
    const isLeftOnDisk = move.filesBehind && after === undefined && existsSync(join(cwd, path))
    return (behind.has(path) || isLeftOnDisk) && !changedSince.has(path)
  })
})

/** Puts the files that have not followed the branch back to a known state, and checks them out again. */
const bringAlong = Effect.fnUntraced(function* (repo: Repository, cwd: string, move: Move, head: string) {
  const stale = yield* staleChanges(repo, cwd, move, head)
  if (stale.length === 0) return
  const rescueDir = join(repo.commonDir, "forkleaf", "rescued", move.to)
  yield* onDisk(() => stale.forEach((change) => setAside(cwd, rescueDir, change)))
  if (existsSync(rescueDir))
    yield* Effect.logWarning(`Files edited during an unfinished write are kept in ${rescueDir}`)
  const old = stale.map(({ bytes, before }) => ({ bytes, version: before }))
  const edits = old.map(({ bytes, version }) => ({ path: bytes, version }))
  const staged = yield* writeCommit(repo, { parents: [head], edits, message: "stale files\n" })
  yield* repo.git("commit", ["update-index", "-z", "--index-info"], { cwd, stdin: indexInfo(old, head.length) })
  yield* checkOut(repo, cwd, { ...move, staged, to: head, givenUp: true })
})

/** git moves the refs of a transaction one by one, so a kill can leave only some of them moved. */
const completeRefs = Effect.fnUntraced(function* (repo: Repository, step: Step) {
  const moves = refMovesOf(step)
  const tips = yield* Effect.forEach(moves, ({ ref }) => readRef(repo, ref))
  const left = moves.filter(({ from }, index) => (tips[index] ?? "") === from)
  const hasBegun = moves.some(({ to }, index) => (tips[index] ?? "") === to)
  const isIdle = (yield* onDisk(() => activityOn(repo, step.ref))) === undefined
  // The killed writer's git may be about to move the refs. Making the same move leaves no doubt.
  const isAbout = step._tag === "Move" && !step.givenUp && isIdle && left.length === moves.length
  if (left.length > 0 && (hasBegun || isAbout)) yield* Effect.ignore(moveRefs(repo, "commit", left))
})

const complete = Effect.fnUntraced(function* (repo: Repository, step: Step) {
  if (step._tag === "Stage") return
  if (step._tag === "Restore") return yield* onDisk(() => discardUnfinished(repo, step.ref, step.worktree))
  yield* completeRefs(repo, step)
  const tip = yield* readRef(repo, step.ref)
  if (step._tag !== "Move") {
    // Until a branch is made or deleted, nothing has happened that must be finished.
    if (tip === undefined) yield* onDisk(() => discardTraces(repo, step))
    return
  }
  const cwd = step.worktree
  if (cwd === null || !(yield* onDisk(() => exists(join(cwd, ".git"))))) return
  const head = lineOf(yield* repo.git("read", ["rev-parse", "HEAD"], { cwd }))
  // A person may have committed there since.
  if (head === step.to || (step.filesBehind && head === tip)) yield* bringAlong(repo, cwd, step, head)
})

/** Completes the unfinished step of a branch, if it has one. The caller holds that branch's lock. */
export const recover = Effect.fnUntraced(
  function* (repo: Repository, ref: string) {
    const pending = yield* pendingStepOf(repo, ref)
    if (pending === undefined) return
    // The steps that are repeated here have ops of their own. The runner sees them all as `recover`.
    const git: Repository["git"] = (op, args, options) =>
      Effect.mapError(repo.git("recover", args, options), withOp(op))
    yield* clearGitLocks(repo, pending)
    yield* journaled(repo, pending.step, complete({ ...repo, git }, pending.step))
  },
  Effect.catchTag("GitError", (error) => Effect.fail(withOp("recover")(error))),
)

/** A failure here is only a warning: it stops the next writer of that branch, and need stop nobody else. */
export const recoverAbandoned = Effect.fnUntraced(function* (repo: Repository) {
  for (const ref of yield* refsWithPendingSteps(repo)) {
    yield* Effect.catch(ifUnlocked(repo, ref, recover(repo, ref)), ({ message }) => Effect.logWarning(message))
  }
})
