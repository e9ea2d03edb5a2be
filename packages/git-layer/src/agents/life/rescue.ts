// A worktree holds files that no commit has: ignored ones, and edits that git was told not to look at. They are copied
// before it is deleted, into the git folder. No ref has them, since refs get pushed and these may be secrets.
import * as fs from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { ancestorsOf } from "#core/family/agentId"
import type { GitError } from "../../GitError.ts"
import type { Agent } from "../../repo/branches.ts"
import { exists, ifThere, onDisk } from "../../repo/disk.ts"
import type { RepositoryFileError } from "../../repo/errors.ts"
import { objectId } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { recordsOf } from "../../runner/command.ts"
import { isOnRecord } from "../../writing/ownFolder.ts"

/** Where the files of a removed worktree are now. */
export interface Rescued {
  readonly folder: string
  /** Each is below that folder, as it was below the worktree. */
  readonly paths: ReadonlyArray<string>
  readonly bytes: number
}

/** A file's name need not be UTF-8, so paths are kept here byte for byte, as latin1. */
const at = (folder: string, path: string): Buffer =>
  Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(path, "latin1")])

const REBUILT_FOLDERS = ["node_modules", "__pycache__"]
/** A folder with one of these says that a tool made it. */
const REBUILT_SIGNS = ["CACHEDIR.TAG", "pyvenv.cfg"]

const isRebuilt = (worktree: string, path: string): boolean =>
  [...path.matchAll(/\//g)].some(({ index }) => {
    const folder = path.slice(0, index)
    const hasSign = REBUILT_SIGNS.some((sign) => fs.existsSync(at(worktree, `${folder}/${sign}`)))
    return hasSign || REBUILT_FOLDERS.includes(folder.replace(/^.*\//, ""))
  })

/** The files and links at or below `path`, without what a tool rebuilds. */
const filesAt = (worktree: string, path: string): ReadonlyArray<string> => {
  const stats = ifThere(() => fs.lstatSync(at(worktree, path)))
  if (stats === undefined || isRebuilt(worktree, stats.isDirectory() ? `${path}/` : path)) return []
  if (!stats.isDirectory()) return stats.isFile() || stats.isSymbolicLink() ? [path] : []
  return fs.readdirSync(at(worktree, path), "latin1").flatMap((name) => filesAt(worktree, `${path}/${name}`))
}

const contentOf = (file: Buffer): Buffer =>
  fs.lstatSync(file).isSymbolicLink() ? fs.readlinkSync(file, "buffer") : fs.readFileSync(file)

/** The paths in a repository's folder that may differ from its commit, also in its submodules. */
const suspectsIn: (
  repo: Repository,
  cwd: string,
) => Effect.Effect<ReadonlyArray<string>, GitError<"read"> | RepositoryFileError> = Effect.fnUntraced(
  function* (repo, cwd) {
    const list = (...args: ReadonlyArray<string>) =>
      Effect.map(repo.git("read", args, { cwd }), (output) => recordsOf(output, "latin1"))
    const [untracked, changed, index] = yield* Effect.all(
      [
        list("ls-files", "-z", "--others", "--directory"),
        list("diff", "-z", "--name-only", "--no-renames", "--ignore-submodules", "HEAD", "--"),
        list("ls-files", "-z", "-v", "--stage"),
      ],
      { concurrency: "unbounded" },
    )
    const suspects = [...untracked.map((path) => path.replace(/\/$/, "")), ...changed]
    for (const record of index) {
      const [, tag, mode, id = "", path = ""] = /^(.) (\d+) (\w+) \d\t(.*)$/s.exec(record) ?? []
      const file = at(cwd, path)
      if (mode === "160000" && (yield* onDisk(() => exists(join(file.toString(), ".git"))))) {
        suspects.push(...(yield* suspectsIn(repo, file.toString())).map((inner) => `${path}/${inner}`))
      } else if (tag !== "H" && mode !== "160000") {
        // git takes this file for unchanged without looking: it is marked assume-unchanged or skip-worktree.
        const now = yield* onDisk(() => ifThere(() => objectId("blob", contentOf(file), id)))
        if (now !== undefined && now !== id) suspects.push(path)
      }
    }
    return suspects
  },
)

/** As an unchanged copy is that `.worktreeinclude` brought. */
const hasTwin = (worktree: string, path: string, elsewhere: ReadonlyArray<string>): boolean =>
  elsewhere.some((folder) => {
    const [file, twin] = [at(worktree, path), at(folder, path)]
    const stats = ifThere(() => fs.lstatSync(twin))
    const isAlike = stats !== undefined && !stats.isDirectory() && stats.size === fs.lstatSync(file).size
    // A twin that is reached through a link may be this very file.
    return isAlike && stats.ino !== fs.lstatSync(file).ino && contentOf(file).equals(contentOf(twin))
  })

const copy = (from: Buffer, to: Buffer): number => {
  const stats = fs.lstatSync(from)
  fs.mkdirSync(Buffer.from(dirname(to.toString("latin1")), "latin1"), { recursive: true })
  // A rescue that was killed may have left a part.
  fs.rmSync(to, { force: true })
  if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from, "buffer"), to)
  else fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE)
  return stats.size
}

/** The worktree is left as it is, so a rescue that fails or is killed can simply be done again. */
export const rescue = Effect.fnUntraced(function* (repo: Repository, { id, commit }: Agent, worktree: string) {
  const suspects = yield* suspectsIn(repo, worktree)
  const folder = join(repo.commonDir, "forkleaf", "rescued", id)
  const elsewhere = [repo.home, ...ancestorsOf(id).map((ancestor) => join(repo.agentsDir, ancestor))]
  return yield* onDisk((): Rescued | undefined => {
    const isKept = isOnRecord(worktree, commit)
    const files = [...new Set(suspects.flatMap((path) => filesAt(worktree, path)))]
    const unique = files.filter(
      (path) => !isKept(Buffer.from(path, "latin1").toString()) && !hasTwin(worktree, path, elsewhere),
    )
    if (unique.length === 0) return undefined
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 })
    const bytes = unique.reduce((sum, path) => sum + copy(at(worktree, path), at(folder, path)), 0)
    return { folder, paths: unique.map((path) => Buffer.from(path, "latin1").toString()), bytes }
  })
})
