import { existsSync } from "node:fs"
import { basename, dirname, isAbsolute, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { GitError } from "./GitError.ts"
import { GitRunner } from "./GitRunner.ts"
import { lineOf, wrongArgument } from "./runner/command.ts"
import { SYSTEM_REFUSED } from "./runner/spawnGit.ts"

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

/** git said that this is no repository, or there is no git or no folder to ask in. Asking again would change nothing. */
const isAnAnswer = ({ reason }: GitError): boolean => {
  if (reason._tag === "NonZeroExit") return reason.exitCode <= FATAL
  return reason._tag === "CouldNotStart" && !reason.detail.startsWith(SYSTEM_REFUSED)
}

const projectOfRepository = Effect.fnUntraced(
  function* (cwd: string) {
    const git = yield* GitRunner
    const ask = (...args: Array<string>) =>
      Effect.map(git.run("resolve project", { cwd, args, okExitCodes: [NO_SUCH_REMOTE] }), lineOf)
    const origin = projectOfRemote(yield* ask("remote", "get-url", "origin"))
    if (origin !== undefined) return origin
    const gitDir = yield* ask("rev-parse", "--path-format=absolute", "--git-common-dir")
    return basename(gitDir) === ".git" ? dirname(gitDir) : gitDir
  },
  Effect.catchIf(isAnAnswer, () => Effect.undefined),
)

const nearestExisting = (path: string): string =>
  existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path))

const AGENTS_FOLDER = /^(.*[^/\\])\.agents[/\\]/s

/** Longer than any system allows, so it has no ancestors worth walking. */
const MAX_PATH_LENGTH = 4096

const Place = Schema.Struct({ cwd: Schema.String, remote: Schema.optional(Schema.NullOr(Schema.String)) })

/**
 * The project that a working directory belongs to: its repository's origin, as `https://host/path`, else the path of
 * the main worktree, else the directory itself. `remote` is the origin recorded at the time, for a directory that is gone.
 * It fails if git gives no answer, as on a time-out.
 */
export const findProject = Effect.fn("findProject")(function* (place: {
  readonly cwd: string
  readonly remote?: string | undefined
}): Effect.fn.Return<string, GitError<"resolve project">, GitRunner> {
  if (!Schema.is(Place)(place)) return yield* wrongArgument("resolve project", "it needs { cwd }, the path of a folder")
  const { cwd, remote } = place
  if (existsSync(cwd)) return (yield* projectOfRepository(cwd)) ?? resolve(cwd)
  const recorded = projectOfRemote(remote ?? "")
  if (recorded !== undefined) return recorded
  // A path from another system, such as C:\work, must not be looked up below this process's directory.
  if (!isAbsolute(cwd) || cwd.length > MAX_PATH_LENGTH) return cwd
  // A retired agent's worktree was beside its repository, in `<repository>.agents`.
  const repository = AGENTS_FOLDER.exec(cwd)?.[1]
  const nearest = repository !== undefined && existsSync(repository) ? repository : nearestExisting(cwd)
  // An ancestor that is no repository, such as a home folder, would gather unrelated projects.
  return (yield* projectOfRepository(nearest)) ?? resolve(cwd)
})

/** `findProject` that cannot fail: if git twice gives no answer, it warns and guesses. Do not store what it gives. */
export const resolveProject = (place: {
  readonly cwd: string
  readonly remote?: string | undefined
}): Effect.Effect<string, never, GitRunner> =>
  findProject(place).pipe(
    Effect.retry({ times: 1 }),
    Effect.tapError(({ message }) => Effect.logWarning(`The project is a guess. ${message}`)),
    Effect.orElseSucceed(() =>
      Schema.is(Place)(place) ? (projectOfRemote(place.remote ?? "") ?? resolve(place.cwd)) : "",
    ),
  )
