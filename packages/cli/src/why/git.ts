// What git knows of a commit or a line, and of the commits that a squash or a rebase made it from.
import { basename, dirname } from "node:path"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { GitError } from "#git-layer/GitError"
import { GitRunner } from "#git-layer/GitRunner"
import { lineOf } from "#git-layer/runner/command"

const FATAL = 128

type Asking<A> = Effect.Effect<A, GitError<"read">, GitRunner>

/** What git prints, or nothing if it refuses: it does so outside a repository, and for a name that it does not know. */
const ask = (cwd: string, args: ReadonlyArray<string>): Asking<string | undefined> =>
  Effect.map(
    GitRunner.use((git) => git.run("read", { cwd, args, okExitCodes: [1, FATAL] })),
    (output) => (output.exitCode === 0 ? lineOf(output) : undefined),
  )

export interface Commit {
  readonly commit: string
  readonly authorTime: number
  readonly commitTime: number
  readonly subject: string
  readonly body: string
  /** For each file that it changed, the id of its new content. */
  readonly contents: ReadonlyMap<string, string>
}

/** Each is set, so that none of the user's settings changes what is printed. A merge counts as all that it brought. */
const LOG = `log -z --format=%x00%x00%H%x20%at%x20%ct%x20%s%n%b --raw --root --no-abbrev --no-renames --no-relative
  --no-color --no-show-signature --no-follow --no-textconv --full-diff --diff-merges=first-parent`.split(/\s+/)

const parseCommit = (record: string): Commit => {
  const [message = "", ...changes] = record.split("\0")
  const [, commit = "", authored, committed, subject = "", body = ""] =
    /^(\S+) (\d*) (\d*) ([^\n]*)\n?([^]*)/.exec(message) ?? []
  // A change is two fields: its modes, ids and status, and then its path.
  const contents = new Map<string, string>()
  for (let at = 0; at + 1 < changes.length; at += 2)
    contents.set(changes[at + 1] ?? "", changes[at]?.split(" ")[3] ?? "")
  return { commit, authorTime: Number(authored) * 1000, commitTime: Number(committed) * 1000, subject, body, contents }
}

const log = (cwd: string, args: ReadonlyArray<string>): Asking<ReadonlyArray<Commit>> =>
  Effect.map(ask(cwd, [...LOG, ...args]), (text = "") =>
    text
      .split(/\0\0(?=[\da-f])/)
      .slice(1)
      .map(parseCommit),
  )

export const findCommit = (cwd: string, name: string): Asking<Commit | undefined> =>
  Effect.map(log(cwd, ["-1", "--end-of-options", `${name}^{commit}`, "--"]), ([found]) => found)

/** A line, and the commit that last changed more of it than its spaces. */
export interface Blamed {
  /** Not set if the line is not committed yet. */
  readonly commit: string | undefined
  /** The file's path in that commit. */
  readonly file: string
  readonly line: string
}

/** Git quotes a path as C does, if it has a quotation mark or a control character. */
const unquoted = (path: string): string =>
  path.startsWith('"')
    ? path.slice(1, -1).replace(/\\(.)/g, (_, next: string) => ({ t: "\t", n: "\n" })[next] ?? next)
    : path

/** One line of a file, or all, followed through renames and moves. There are none if git does not have the file. */
export const blame = (path: string, line?: number): Asking<ReadonlyArray<Blamed>> => {
  const range = line === undefined ? [] : ["-L", `${line},${line}`]
  const flags = ["--line-porcelain", "--no-textconv", "-w", "-M", "-C", ...range]
  const attempt = (...more: ReadonlyArray<string>) =>
    ask(dirname(path), ["-c", "core.quotePath=false", "blame", ...flags, ...more, "--", basename(path)])
  // People name a list of commits to ignore in their global settings, and git refuses where that file is missing.
  const output = Effect.filterOrElse(attempt(), Predicate.isNotUndefined, () => attempt("--no-ignore-revs-file"))
  return Effect.map(output, (text = "") =>
    Array.from(
      text.matchAll(/^([\da-f]{40,64}) \d[^]*?\nfilename ([^\n]*)\n\t([^\n]*)/gm),
      ([, hash = "", file = "", line = ""]) => ({
        commit: /^0+$/.test(hash) ? undefined : hash,
        file: unquoted(file),
        line,
      }),
    ),
  )
}

/** When the file was last committed, in epoch milliseconds. */
export const lastCommittedAt = (path: string): Asking<number | undefined> =>
  Effect.map(log(dirname(path), ["-1", "--", `:(literal)${basename(path)}`]), ([last]) => last?.commitTime)

const MOST_ORIGINALS = 10
const MOST_PATHS = 50
const LOOKED_BACK_SECONDS = 180 * 86_400
/** A shorter line, such as a brace, is in any commit. */
const TELLING_LINE = 8

const isAncestor = (cwd: string, older: string, newer: string): Asking<boolean> =>
  Effect.map(ask(cwd, ["merge-base", "--is-ancestor", older, newer]), (output) => output !== undefined)

/**
 * The commits outside its history that made the same change first, oldest first: those that added the line, or else
 * those that left a file just as it does. They may be on another branch, in the reflog, or an agent's.
 */
export const originalsOf = Effect.fnUntraced(function* (cwd: string, copy: Commit, blamed?: Blamed) {
  const line = blamed?.line.trim() ?? ""
  const byLine = line.length >= TELLING_LINE && !line.includes("\0") ? [`-S${line.slice(0, 1000)}`] : undefined
  const paths = blamed === undefined ? [...copy.contents.keys()].slice(0, MOST_PATHS) : [blamed.file]
  if (paths.length === 0) return []
  const until = copy.commitTime / 1000
  const period = [`--max-age=${Math.max(0, until - LOOKED_BACK_SECONDS)}`, `--min-age=${until}`]
  const elsewhere = ["--no-merges", "--full-history", "--all", "--reflog", `^${copy.commit}`]
  const pathspecs = paths.map((path) => `:(top,literal)${path}`)
  const others = yield* log(cwd, [...period, ...(byLine ?? []), ...elsewhere, "--", ...pathspecs])
  const isSame = ({ contents }: Commit) => paths.some((path) => contents.get(path) === copy.contents.get(path))
  const alike = (byLine ? others : others.filter(isSame))
    .toSorted((a, b) => a.authorTime - b.authorTime)
    .slice(0, MOST_ORIGINALS)
  return yield* Effect.filter(alike, ({ commit }) => Effect.map(isAncestor(cwd, copy.commit, commit), (is) => !is))
})
