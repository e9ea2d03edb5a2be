// Deleting a worktree deletes every repository inside it, and the git folders of its submodules. `git status` shows
// nothing of one that is ignored, and nothing of any one's branches and stashes.
import { existsSync, readdirSync } from "node:fs"
import { isAbsolute, join, relative, sep } from "node:path"
import * as Effect from "effect/Effect"
import { exists, onDisk } from "../../repo/disk.ts"
import { asLines } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { gitDirOf } from "../../repo/worktree.ts"
import { lineOf } from "../../runner/command.ts"

interface Inner {
  /** Its folder in the worktree, or a submodule's name. */
  readonly name: string
  readonly gitDir: string
  /** A bare repository has none, nor has a submodule that is not checked out. */
  readonly folder: string | undefined
}

const isGitDir = (names: ReadonlyArray<string>): boolean =>
  ["HEAD", "objects", "refs"].every((one) => names.includes(one))

/** The repositories below `top`, at any depth. Links are not followed, since deleting does not follow them. */
const repositoriesBelow = (top: string): ReadonlyArray<Inner> => {
  const found: Array<Inner> = []
  const folders = exists(top) ? [top] : []
  for (const folder of folders) {
    const entries = readdirSync(folder, { withFileTypes: true })
    const names = entries.map(({ name }) => name)
    const name = relative(top, folder).replaceAll(sep, "/")
    if (folder !== top && names.includes(".git")) found.push({ name, gitDir: gitDirOf(folder), folder })
    if (isGitDir(names)) found.push({ name, gitDir: folder, folder: undefined })
    // Of a git folder, only the part with its submodules can hold more.
    const mayHoldMore = (child: string) => !isGitDir(names) || child === "modules"
    for (const entry of entries)
      if (entry.isDirectory() && mayHoldMore(entry.name)) folders.push(join(folder, entry.name))
  }
  return found
}

const isInside = (path: string, folder: string): boolean => {
  const way = relative(folder, path)
  return !isAbsolute(way) && way.split(sep)[0] !== ".."
}

const ask = (
  repo: Repository,
  { gitDir, folder = gitDir }: Omit<Inner, "name">,
  args: ReadonlyArray<string>,
  stdin = "",
) => {
  const where = [`--git-dir=${gitDir}`, `--work-tree=${folder}`]
  return Effect.map(repo.git("read", [...where, ...args], { cwd: folder, stdin }), lineOf)
}

/** The commits at which the main worktree's own copy of a submodule has its refs. */
const tipsOfTwin = (repo: Repository, gitDir: string, admin: string) => {
  const twin = join(repo.commonDir, relative(admin, gitDir))
  if (!isInside(gitDir, admin) || !existsSync(twin)) return Effect.succeed([])
  const tips = ask(repo, { gitDir: twin, folder: undefined }, ["rev-list", "--no-walk", "--all"])
  return Effect.map(tips, (text) => text.split("\n").filter((tip) => tip !== ""))
}

const holdsWork = Effect.fnUntraced(function* (repo: Repository, inner: Inner, worktree: string, admin: string) {
  const status = ["status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"]
  if (inner.folder !== undefined && (yield* ask(repo, inner, status)) !== "") return true
  const commonDir = yield* ask(repo, inner, ["rev-parse", "--path-format=absolute", "--git-common-dir"])
  const isDoomed = isInside(commonDir, worktree) || isInside(commonDir, admin)
  // Of a repository that lives elsewhere, only a detached HEAD can be lost.
  const atRisk = isDoomed ? ["--all", "--not", "--remotes"] : ["HEAD", "--not", "--glob=refs/*"]
  const safe = asLines((yield* tipsOfTwin(repo, commonDir, admin)).map((tip) => `^${tip}`))
  return (yield* ask(repo, inner, ["rev-list", "-1", "--ignore-missing", "--stdin", ...atRisk], safe)) !== ""
})

/** The repositories in a worktree that have uncommitted files, or commits that no remote is known to have. */
export const innerRepositoriesWithWork = Effect.fnUntraced(function* (repo: Repository, worktree: string | null) {
  if (worktree === null) return []
  const admin = yield* onDisk(() => gitDirOf(worktree))
  const modules = join(admin, "modules")
  const all = yield* onDisk(() => [...repositoriesBelow(worktree), ...repositoriesBelow(modules)])
  const names: Array<string> = []
  for (const inner of all) {
    if (all.find(({ gitDir }) => gitDir === inner.gitDir) !== inner && inner.folder === undefined) continue
    // What git cannot read may hold anything.
    const isAtRisk = yield* Effect.catchIf(
      holdsWork(repo, inner, worktree, admin),
      ({ reason }) => reason._tag === "NonZeroExit",
      () => Effect.succeed(true),
    )
    if (isAtRisk) names.push(inner.name)
  }
  return names
})
