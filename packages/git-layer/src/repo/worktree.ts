import { lstatSync, readdirSync, readFileSync, realpathSync, rmdirSync, rmSync, statSync } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { recordsOf } from "../runner/command.ts"
import { bestEffort, exists, ifThere, onDisk } from "./disk.ts"
import { type RepositoryFileError, UncommittedChanges } from "./errors.ts"
import { refuse } from "./InvalidRequest.ts"
import { type Change, pathsOf, type Read } from "./objects.ts"
import type { Repository } from "./repository.ts"

/** The folder with a worktree's own index and `HEAD`. */
export const gitDirOf = (worktree: string): string => {
  const dotGit = join(worktree, ".git")
  if (!ifThere(() => statSync(dotGit))?.isFile()) return dotGit
  return resolve(
    worktree,
    readFileSync(dotGit, "utf8")
      .replace(/^gitdir: /, "")
      .trimEnd(),
  )
}

/** Where git keeps the index and `HEAD` of a worktree that we made. The id is unique, so git uses it as it is. */
export const adminDirOf = (repo: Repository, ref: string): string => join(repo.commonDir, "worktrees", basename(ref))

/** A copy of a repository lists the original's worktrees, which it must never touch. */
export const isAnothers = (repo: Repository, worktree: string): boolean => {
  const real = (path: string) => ifThere(() => realpathSync.native(path))
  const gitDir = real(gitDirOf(worktree))
  if (gitDir === undefined) return false
  return dirname(gitDir) !== real(join(repo.commonDir, "worktrees")) && gitDir !== real(repo.commonDir)
}

/** The folder of the worktree that we made for an agent, if it still exists. It may be on another branch by now. */
export const worktreeMadeFor = (repo: Repository, ref: string): string | undefined => {
  const admin = adminDirOf(repo, ref)
  const link = ifThere(() => resolve(admin, readFileSync(join(admin, "gitdir"), "utf8").trimEnd()))
  return link !== undefined && exists(link) && !isAnothers(repo, dirname(link)) ? dirname(link) : undefined
}

/** The worktree of a branch, if a move has broken the link to it or the link back. */
const unlinkedWorktree = (repo: Repository, ref: string, worktree: string | null): string | undefined => {
  if (worktree !== null) return exists(gitDirOf(worktree)) ? undefined : worktree
  const usual = join(repo.agentsDir, basename(ref))
  const isLost = exists(adminDirOf(repo, ref)) && worktreeMadeFor(repo, ref) === undefined
  return isLost && exists(join(usual, ".git")) ? usual : undefined
}

/** Without this, the branch would move on and leave behind a worktree that is still in use. */
export const requireLinked = Effect.fnUntraced(function* (
  repo: Repository,
  { ref, worktree }: { readonly ref: string; readonly worktree: string | null },
) {
  const unlinked = yield* onDisk(() => unlinkedWorktree(repo, ref, worktree))
  if (unlinked !== undefined) yield* refuse({ _tag: "WorktreeUnlinked", worktree: unlinked })
})

/** Deletes an agent's worktree, however much of it exists. git would refuse one that is half made. */
export const discardWorktree = (repo: Repository, ref: string, worktree: string | null): void => {
  const discard = (path: string) => exists(path) && rmSync(path, { recursive: true, force: true, maxRetries: 3 })
  if (worktree !== null) {
    const admin = gitDirOf(worktree)
    if (dirname(admin) === join(repo.commonDir, "worktrees")) discard(admin)
    discard(worktree)
  }
  if (worktreeMadeFor(repo, ref) === undefined) discard(adminDirOf(repo, ref))
  bestEffort(() => rmdirSync(repo.agentsDir))
}

/** git writes a new worktree's index last. Without one, its files are incomplete, and nobody has been told of it. */
export const discardUnfinished = (repo: Repository, ref: string, worktree: string | null): void => {
  if (!exists(join(adminDirOf(repo, ref), "index"))) discardWorktree(repo, ref, worktree)
}

/** Version 1 of this format is fixed, whatever the user's settings. */
const status = (repo: Repository, cwd: string, untracked: "all" | "no", paths: ReadonlyArray<string> = []) => {
  const flags = ["--porcelain=v1", "-z", "--no-renames", "--ignore-submodules=none", `--untracked-files=${untracked}`]
  return Effect.map(repo.git("read", ["status", ...flags, "--", ...paths], { cwd }), (output) =>
    recordsOf(output).map((record) => ({ path: record.slice(3), isUnmerged: /^(U.|.U|AA|DD)/.test(record) })),
  )
}

export const uncommittedPaths = (
  repo: Repository,
  worktree: string | null,
  paths: ReadonlyArray<string> = [],
): Read<ReadonlyArray<string>> =>
  worktree === null
    ? Effect.succeed([])
    : Effect.map(status(repo, worktree, "all", paths), (found) => [...new Set(pathsOf(found))])

const filesAt = (worktree: string, path: string): ReadonlyArray<string> => {
  const stats = ifThere(() => lstatSync(join(worktree, path)))
  if (stats === undefined) return []
  if (!stats.isDirectory()) return [path]
  return (ifThere(() => readdirSync(join(worktree, path))) ?? []).flatMap((name) =>
    filesAt(worktree, `${path}/${name}`),
  )
}

/** The first folder of `path` that is a file or a link on disk. */
export const blockedFolderOf = (worktree: string, path: string): string | undefined =>
  [...path.matchAll(/\//g)]
    .map(({ index }) => path.slice(0, index))
    .find((folder) => ifThere(() => lstatSync(join(worktree, folder)))?.isDirectory() === false)

/** Untracked files where a new one must go. git would overwrite the ignored ones among them. */
export const untrackedInTheWay = (
  worktree: string,
  changes: ReadonlyArray<{ readonly path: string; readonly before?: unknown; readonly after: unknown }>,
): Effect.Effect<ReadonlyArray<string>, RepositoryFileError> => {
  const leaving = new Set(pathsOf(changes.filter(({ after }) => after === undefined)))
  const arriving = pathsOf(changes.filter(({ before }) => before === undefined))
  const inTheWayOf = (path: string) => blockedFolderOf(worktree, path) ?? filesAt(worktree, path)
  return onDisk(() => arriving.flatMap(inTheWayOf).filter((path) => !leaving.has(path)))
}

/** Fails if `changes` would touch anything uncommitted, or files are unmerged. Other changes are no obstacle. */
export const requireRoomFor = Effect.fnUntraced(function* (
  repo: Repository,
  worktree: string,
  changes: ReadonlyArray<Change>,
) {
  const changed = new Set(pathsOf(changes))
  const dirty = (yield* status(repo, worktree, "no")).filter(({ path, isUnmerged }) => isUnmerged || changed.has(path))
  const paths = [...new Set([...pathsOf(dirty), ...(yield* untrackedInTheWay(worktree, changes))])]
  if (paths.length > 0) yield* new UncommittedChanges({ worktree, paths })
})
