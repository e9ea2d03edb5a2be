import { existsSync, realpathSync, statSync } from "node:fs"
import { basename, dirname, isAbsolute, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import type { Place } from "forkleaf/core"
import { optionalText, Options } from "#core/input/decode"
import type { GitError } from "../GitError.ts"
import { GitRunner } from "../GitRunner.ts"
import { decodeFor, lineOf } from "../runner/command.ts"

const URL_FORM = /^[a-z][a-z\d+.-]*:\/\/(?:[^/]*@)?(\[[^\]]+\]|[^/:@]+)(?::\d*)?(\/[^?#]*)/i
const SCP_FORM = /^(?:[^/]*@)?([^/:@]{2,}):(?!\/\/)(.+)$/

const withoutSuffix = (path: string): string => path.replace(/(?:\/?\.git)?\/*$/, "")

/** One name for every way of reaching a repository. A relative path names none: it depends on who asks. */
const projectOfRemote = (remote: string): string | undefined => {
  const address = remote.trim().replace(/^file:\/\//i, "")
  if (isAbsolute(address)) return withoutSuffix(address) || undefined
  const [, host, path] = URL_FORM.exec(address) ?? SCP_FORM.exec(address) ?? []
  if (host === undefined || path === undefined) return undefined
  return `https://${host.toLowerCase()}/${withoutSuffix(path).replace(/^\/+/, "")}`
}

const NO_SUCH_REMOTE = 2
const FATAL = 128

/** The system is short of processes, files or memory. */
const PASSING = ["EAGAIN", "EMFILE", "ENFILE", "ENOMEM"]

/** git said that this is no repository, or there is no git or no folder to ask in. Asking again would change nothing. */
const isAnAnswer = ({ reason }: GitError): boolean => {
  if (reason._tag === "NonZeroExit") return reason.exitCode <= FATAL
  return reason._tag === "CouldNotStart" && !PASSING.includes(reason.code ?? "")
}

const nearestThat = (passes: (folder: string) => boolean, path: string): string =>
  passes(path) || dirname(path) === path ? path : nearestThat(passes, dirname(path))

/**
 * A repository is known by the inode and the birth of its git folder. They cost no walk through history, as its first
 * commit would, and they tell apart two projects that began from one template.
 */
const repositoryOf = (cwd: string, gitDir: string, main: string): Place["repository"] => {
  const { ino, birthtimeNs, birthtimeMs } = statSync(gitDir, { bigint: true })
  const top = nearestThat((folder) => folder === gitDir || existsSync(join(folder, ".git")), realpathSync(cwd))
  return { id: `${ino} ${birthtimeNs || main}`, createdAt: Number(birthtimeMs), main, worktree: top }
}

const repositoryAround = Effect.fnUntraced(
  function* (cwd: string) {
    const git = yield* GitRunner
    const ask = (...args: Array<string>) =>
      Effect.map(git.run("resolve project", { cwd, args, okExitCodes: [NO_SUCH_REMOTE] }), lineOf)
    const remote = yield* ask("remote", "get-url", "origin")
    const gitDir = yield* ask("rev-parse", "--path-format=absolute", "--git-common-dir")
    const main = basename(gitDir) === ".git" ? dirname(gitDir) : gitDir
    // It may have been deleted just now.
    const repository = Result.getOrUndefined(Result.try(() => repositoryOf(cwd, gitDir, main)))
    return { project: projectOfRemote(remote) ?? main, repository }
  },
  Effect.catchIf(isAnAnswer, () => Effect.undefined),
)

/** `shop.agents/a`, `shop.worktrees/fix`, `shop-worktrees/fix`, `shop/.worktrees/fix` and `shop/.claude/worktrees/fix`. */
const BY_ITS_REPOSITORY =
  /^(.*[^/\\])(?:\.agents|[._-]worktrees?|[._-]wt)[/\\]|^(.+?)[/\\]\.(?:\w+[/\\])?worktrees[/\\]/s
/** `worktrees/shop/fix`, beside `shop`. */
const AMONG_OTHERS = /^(.*[/\\])\.?worktrees[/\\]([^/\\]+)[/\\]/s

/** `shop-fix` or `shop.fix`, if its branch was `fix` or `bugs/fix`. The name alone could be another project's. */
const besideByBranch = (cwd: string, branch: string): ReadonlyArray<string> =>
  [branch.replaceAll("/", "-"), basename(branch)].flatMap((ending) =>
    ending !== "" && cwd.endsWith(ending)
      ? (/^(.*[^/\\._-])[._-]+$/s.exec(cwd.slice(0, -ending.length))?.[1] ?? [])
      : [],
  )

/** The repository that a folder which is gone was a worktree of, going by where people and tools put those. */
const ownerOfRemoved = (cwd: string, branch: string): string | undefined => {
  const [, beside, around] = BY_ITS_REPOSITORY.exec(cwd) ?? []
  const [, parent, name] = AMONG_OTHERS.exec(cwd) ?? []
  const candidates = [beside, parent && `${parent}${name}`, around, ...besideByBranch(cwd, branch)]
  return candidates.find((folder) => folder !== undefined && existsSync(folder))
}

/** Longer than any system allows, so it has no ancestors worth walking. */
const MAX_PATH_LENGTH = 4096

const Where = Options({ cwd: Schema.String, remote: optionalText, branch: optionalText })

/** A working directory. `remote` and `branch` are those recorded at the time, and count only if it is gone. */
interface Where {
  readonly cwd: string
  readonly remote?: string | undefined
  readonly branch?: string | undefined
}

/**
 * The project and the repository that a working directory belongs to. The project is the origin, as `https://host/path`,
 * else the path of the main worktree, else the directory itself. It fails if git gives no answer, as on a time-out.
 */
export const findPlace = Effect.fn("findPlace")(function* (
  where: Where,
): Effect.fn.Return<Place & { readonly project: string }, GitError<"resolve project">, GitRunner> {
  const { cwd, remote, branch } = yield* decodeFor("resolve project", "findPlace", Where, where)
  const alone = { folder: resolve(cwd), project: resolve(cwd) }
  if (existsSync(cwd)) return { ...alone, ...(yield* repositoryAround(cwd)) }
  const recorded = projectOfRemote(remote ?? "")
  if (recorded !== undefined) return { folder: cwd, project: recorded }
  // A path from another system, such as C:\work, must not be looked up below this process's directory.
  if (!isAbsolute(cwd) || cwd.length > MAX_PATH_LENGTH) return { folder: cwd, project: cwd }

  const owner = ownerOfRemoved(cwd, branch ?? "")
  // An ancestor that is no repository, such as a home folder, would gather unrelated projects.
  const found = yield* repositoryAround(owner ?? nearestThat(existsSync, cwd))
  if (owner === undefined || found?.repository === undefined) return { ...alone, ...found }
  return { ...alone, ...found, repository: { ...found.repository, worktree: alone.folder } }
})

/** Just the project of `findPlace`. */
export const findProject = (where: Where): Effect.Effect<string, GitError<"resolve project">, GitRunner> =>
  Effect.map(findPlace(where), ({ project }) => project)
