import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { basename, dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { branchScopedPaths, type Layout } from "forkleaf/core"
import type { GitErrors } from "../GitError.ts"
import { GitRunner } from "../GitRunner.ts"
import { type GitCommand, type GitOutput, lineOf } from "../runner/command.ts"
import { onDisk } from "./disk.ts"
import { UnsupportedGit } from "./errors.ts"
import { isWorkspaceRepository, workspaceRepositoryIn } from "./workspace.ts"

export interface Repository {
  /** The folder that the user named. Only `HEAD` depends on it. */
  readonly folder: string
  /** The main worktree, or else the git folder. Commands run here unless they say otherwise. */
  readonly home: string
  readonly isBare: boolean
  /** The git folder that all worktrees share. */
  readonly commonDir: string
  /** Where agents' worktrees are made. */
  readonly agentsDir: string
  /** Each is `Name <email>`. */
  readonly author: string
  readonly committer: string
  /** The user has chosen what git must flush to disk. */
  readonly setsFsync: boolean
  /** The arguments that start git's automatic maintenance, unless the user has turned it off. */
  readonly maintenance: ReadonlyArray<string> | undefined
  /** litany runs agents here, and reads each one's dialog on its branch. */
  readonly isWorkspace: boolean
  /** `git merge-tree` can do many merges in one process. */
  readonly mergesInBulk: boolean
  /** The paths that are an agent's own, and never cross to another branch. */
  readonly ownPaths: (layout: Layout) => ReadonlyArray<string>
  /** Those of them that only this repository has: `title`, in a litany workspace. */
  readonly workspacePaths: (layout: Layout) => ReadonlyArray<string>
  readonly git: <const Op extends string>(
    op: Op,
    args: ReadonlyArray<string>,
    options?: Partial<Omit<GitCommand, "args">>,
  ) => Effect.Effect<GitOutput, GitErrors<Op>>
}

const FATAL = 128

const isAtLeast = (version: string, wantedMinor: number): boolean => {
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? []
  return major > 2 || (major === 2 && minor >= wantedMinor)
}

/** The settings that we read, by their names in git's own letter case. */
type Settings = ReadonlyMap<string, string>

const SETTINGS = "^(core\\.(fsync.*|bare|worktree)|maintenance\\.auto(detach)?|gc\\.autodetach|hook\\..+\\.command)$"

const parseSettings = (listing: string): Settings =>
  new Map(
    listing.split("\0").map((record) => {
      const [name = "", value = "true"] = record.split("\n")
      return [name, value]
    }),
  )

const isOff = (value: string | undefined): boolean => /^(false|no|off|0|)$/i.test(value ?? "true")

/** The caller of `git maintenance` reads these settings for it, as `git commit` does. */
const maintenanceOf = (version: string, settings: Settings): Repository["maintenance"] => {
  if (isOff(settings.get("maintenance.auto"))) return undefined
  const waits = isOff(settings.get("maintenance.autodetach") ?? settings.get("gc.autodetach"))
  const detach = isAtLeast(version, 47) && !waits ? ["--detach"] : []
  return ["maintenance", "run", "--auto", "--quiet", ...detach]
}

/** The runner turns hooks off by event, which git 2.54 does not understand. It needs each one's name. */
const hooksOff = (settings: Settings): ReadonlyArray<string> =>
  [...settings.keys()]
    .filter((name) => name.startsWith("hook."))
    .map((name) => `--config-env=${name.replace(/command$/, "enabled")}=FORKLEAF_HOOKS`)

const ask = (cwd: string, args: ReadonlyArray<string>, okExitCodes: ReadonlyArray<number> = []) =>
  GitRunner.use((git) => Effect.map(git.run("open repository", { cwd, args, okExitCodes }), lineOf))

const identity = (cwd: string, variable: string) =>
  Effect.map(ask(cwd, ["var", variable], [FATAL]), (line) => /^.*>/.exec(line)?.[0] ?? "forkleaf <forkleaf@localhost>")

/** A submodule's git folder, or a separate one, does not sit in its worktree. */
const findMainWorktree = Effect.fnUntraced(function* (folder: string, commonDir: string, settings: Settings) {
  const isUsual =
    basename(commonDir) === ".git" && settings.get("core.bare") === "false" && !settings.has("core.worktree")
  if (isUsual) return dirname(commonDir)
  for (const cwd of basename(commonDir) === ".git" ? [dirname(commonDir)] : [folder, commonDir]) {
    const answer = yield* ask(cwd, ["rev-parse", "--absolute-git-dir", "--show-toplevel"], [FATAL])
    if (answer.startsWith(`${commonDir}\n`)) return answer.slice(commonDir.length + 1)
  }
  return undefined
})

const supportedVersion = Effect.fnUntraced(function* (cwd: string) {
  const version = yield* ask(cwd, ["version"])
  return isAtLeast(version, 38) ? version : yield* new UnsupportedGit({ found: version })
})

export const openRepository = Effect.fn("Agents.open")(function* (given: string) {
  const runner = yield* GitRunner
  const folder = (yield* workspaceRepositoryIn(resolve(given))) ?? resolve(given)
  const [version, commonDir, author, committer, listing] = yield* Effect.all(
    [
      supportedVersion(folder),
      ask(folder, ["rev-parse", "--path-format=absolute", "--git-common-dir"]),
      identity(folder, "GIT_AUTHOR_IDENT"),
      identity(folder, "GIT_COMMITTER_IDENT"),
      ask(folder, ["config", "-z", "--get-regexp", SETTINGS], [1]),
    ],
    { concurrency: "unbounded" },
  )
  const settings = parseSettings(listing)
  const main = yield* findMainWorktree(folder, commonDir, settings)
  const home = main ?? commonDir
  // Named outright, so that safe.bareRepository=explicit allows it.
  const bareEnv = main === undefined ? { GIT_DIR: commonDir } : undefined
  const noHooks = hooksOff(settings)
  const isWorkspace = main === undefined && (yield* isWorkspaceRepository(commonDir))
  const workspacePaths = (layout: Layout) => (isWorkspace && layout === "flat" ? ["title"] : [])
  const repository: Repository = {
    folder,
    home,
    isBare: main === undefined,
    commonDir,
    agentsDir: main === undefined ? join(dirname(commonDir), "agents") : `${main}.agents`,
    author,
    committer,
    setsFsync: [...settings.keys()].some((name) => name.startsWith("core.fsync")),
    maintenance: maintenanceOf(version, settings),
    isWorkspace,
    mergesInBulk: isAtLeast(version, 39),
    ownPaths: (layout) => [...branchScopedPaths(layout), ...workspacePaths(layout)],
    workspacePaths,
    git: (op, args, { cwd = home, env, ...options } = {}) =>
      runner.run(op, {
        ...options,
        cwd,
        args: options.hooks ? args : [...noHooks, ...args],
        env: { ...(cwd === home && bareEnv), ...(noHooks.length > 0 && { FORKLEAF_HOOKS: "false" }), ...env },
      }),
  }
  return repository
})

/** Inside a folder of its own, since agents' worktrees go beside it. */
export const temporaryRepository = Effect.gen(function* () {
  const parent = yield* Effect.acquireRelease(
    onDisk(() => mkdtempSync(join(tmpdir(), "forkleaf-"))),
    (path) => Effect.ignore(onDisk(() => rmSync(path, { recursive: true, force: true }))),
  )
  const folder = join(parent, "repo")
  yield* ask(parent, ["init", "-q", "--initial-branch=main", folder])
  const as = ["-c", "user.name=forkleaf", "-c", "user.email=forkleaf@localhost"]
  yield* ask(folder, [...as, "commit", "-q", "--allow-empty", "-m", "Begin"])
  return folder
})
