// How a worktree follows its branch. Whatever can be tried before the branch moves is tried then.
import { accessSync, constants, existsSync, mkdtempSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import type { GitErrors } from "../GitError.ts"
import { exists, onDisk, retryWhile } from "../repo/disk.ts"
import { type Change, isRegular, type Version } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { gitDirOf } from "../repo/worktree.ts"
import type { GitOutput } from "../runner/command.ts"
import { beginStep, type Move } from "./journal.ts"

/** An editor that runs `git status` holds the index's lock for a moment. */
export const patiently = retryWhile(/\.lock': File exists/)

/** The input of `git update-index -z --index-info`. No version takes the path out of the index. */
export const indexInfo = (
  files: ReadonlyArray<{ readonly bytes: Buffer; readonly version: Version | undefined }>,
  idLength: number,
): Buffer => {
  const absent = { mode: "0", id: "0".repeat(idLength) }
  const chunks = files.flatMap(({ bytes, version: { mode, id } = absent }) => [`${mode} ${id}\t`, bytes, "\0"])
  return Buffer.concat(chunks.map((chunk) => Buffer.from(chunk)))
}

/** Changes just the files in which the two trees differ, and leaves other uncommitted changes as they are. */
const readTree = <const Op extends "commit" | "update worktree">(
  repo: Repository,
  op: Op,
  cwd: string,
  { staged, to }: Move,
  flags: ReadonlyArray<string>,
): Effect.Effect<GitOutput, GitErrors<Op>> =>
  patiently(repo.git(op, ["read-tree", "-m", ...flags, staged, to], { cwd }))

/** Finds out whether the index lets the worktree follow. */
export const rehearse = Effect.fnUntraced(function* (repo: Repository, cwd: string, move: Move) {
  // A new file can always follow, unless another process holds the index.
  if (move.onlyFile !== undefined && !(yield* onDisk(() => exists(join(gitDirOf(cwd), "index.lock"))))) return
  const dryRun = readTree(repo, "commit", cwd, move, ["-u", "--dry-run"])
  // To read-tree, a file that was only touched looks changed until the index is refreshed.
  const refresh = patiently(repo.git("commit", ["update-index", "--refresh"], { cwd, okExitCodes: [1] }))
  yield* Effect.catchIf(
    dryRun,
    ({ reason }) => reason._tag === "NonZeroExit" && reason.stderr.includes("not uptodate"),
    () => Effect.andThen(refresh, dryRun),
  )
})

const nearestFolder = (path: string): string =>
  existsSync(dirname(path)) ? dirname(path) : nearestFolder(dirname(path))

/** Writes the new files to a scratch folder, since a filter that fails, as LFS does offline, shows in no dry run. */
export const rehearseFiles = Effect.fnUntraced(function* (
  repo: Repository,
  cwd: string,
  changes: ReadonlyArray<Change>,
) {
  const folders = new Set(changes.map(({ path }) => nearestFolder(join(cwd, path))))
  yield* onDisk(() => folders.forEach((folder) => accessSync(folder, constants.W_OK)))
  const files = changes.flatMap(({ bytes, after }) => (after && isRegular(after) ? [{ bytes, version: after }] : []))
  if (files[0] === undefined) return
  const scratch = yield* Effect.acquireRelease(
    onDisk(() => mkdtempSync(join(repo.commonDir, "forkleaf", "rehearsal-"))),
    (folder) => Effect.ignore(onDisk(() => rmSync(folder, { recursive: true }))),
  )
  const env = { GIT_INDEX_FILE: join(scratch, "index") }
  const git = (args: ReadonlyArray<string>, stdin?: Buffer) =>
    repo.git("commit", ["-c", "core.splitIndex=false", ...args], { cwd, env, stdin })
  yield* git(["update-index", "-z", "--index-info"], indexInfo(files, files[0].version.id.length))
  yield* git(["checkout-index", "--all", `--prefix=${join(scratch, "files")}/`])
}, Effect.scoped)

/**
 * Brings a worktree to where its branch has moved. If the files cannot follow, the index still does: left as it was,
 * it would stage the undoing of the commit, and the next commit there would carry that out.
 */
export const checkOut = Effect.fnUntraced(function* (repo: Repository, cwd: string, move: Move) {
  const { to, onlyFile } = move
  if (onlyFile !== undefined) {
    const args = ["checkout", "-q", "--ignore-skip-worktree-bits", to, "--", `:(literal)${onlyFile}`]
    yield* patiently(repo.git("update worktree", args, { cwd }))
    return
  }
  const stageOnly = Effect.andThen(
    beginStep(repo, { ...move, filesBehind: true }),
    readTree(repo, "update worktree", cwd, move, ["-i"]),
  )
  yield* Effect.tapError(readTree(repo, "update worktree", cwd, move, ["-u"]), () => Effect.ignore(stageOnly))
})
