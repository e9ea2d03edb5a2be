import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import { lineOf, recordsOf } from "../runner/command.ts"
import type { Agent } from "./branches.ts"
import { type Dispatch, dispatchPattern, isRecord, parseDispatch, trailerOf } from "./commitMessages.ts"
import { makeMemo } from "./memo.ts"
import { asLines, type Change, parseChange, RAW_DIFF, type Read } from "./objects.ts"
import type { Repository } from "./repository.ts"

export interface Commit {
  readonly commit: string
  readonly tree: string
  readonly parents: ReadonlyArray<string>
  readonly epochSeconds: number
  readonly message: string
}

/** The last instant that JavaScript can hold. A commit may claim a later one. */
const LAST_MILLIS = 8.64e15

export const timeOf = (epochSeconds: number): DateTime.Utc =>
  DateTime.makeUnsafe(Math.min(epochSeconds * 1000 || 0, LAST_MILLIS))

/** The work of the moment of a record's commit. Where work and record are one, that is the commit itself. */
export const workAt = ({ commit, parents, message }: Commit): string =>
  isRecord(message) ? (parents[1] ?? trailerOf(message, "Work") ?? commit) : commit

/** A record's second parent is the work, which is no merge. */
export const isMerge = ({ parents, message }: Commit): boolean => parents.length > 1 && !isRecord(message)

/** The commit that a user's text names, if any. */
export const resolveCommit = Effect.fnUntraced(function* <const Op extends string>(
  repo: Repository,
  op: Op,
  revision: string,
) {
  if (revision.includes("\0")) return undefined
  const args = ["rev-parse", "-q", "--verify", "--end-of-options", `${revision}^{commit}`]
  const id = lineOf(yield* repo.git(op, args, { cwd: repo.folder, okExitCodes: [1] }))
  return /^[\da-f]+$/.test(id) ? (yield* listCommits(repo, [id], ["-1"]))[0] : undefined
})

/** The commits of `graph` that lead to `tip` by first parents, oldest first, from the last that `isFirst`. */
export const firstParentsOf = (
  graph: ReadonlyMap<string, Commit>,
  tip: string,
  isFirst: (commit: Commit) => boolean = () => false,
): ReadonlyArray<Commit> => {
  const commits: Array<Commit> = []
  for (let commit = graph.get(tip); commit !== undefined; commit = graph.get(commit.parents[0] ?? "")) {
    commits.push(commit)
    if (isFirst(commit)) break
  }
  return commits.reverse()
}

/** `git rev-list`, newest first. The revisions go through standard input, since there may be many. */
export const listCommits = (
  repo: Repository,
  revisions: ReadonlyArray<string>,
  flags: ReadonlyArray<string> = [],
): Read<ReadonlyArray<Commit>> => {
  const args = ["rev-list", "--no-commit-header", "--format=%x00%at %H %T %P%n%B", "-E", ...flags, "--stdin"]
  return Effect.map(repo.git("read", args, { stdin: asLines(revisions) }), (output) =>
    lineOf(output)
      .split("\0")
      .slice(1)
      .map((record) => {
        const end = record.indexOf("\n")
        const [time, commit = "", tree = "", ...parents] = record.slice(0, end).trim().split(" ")
        return { commit, tree, parents, epochSeconds: Number(time), message: record.slice(end + 1) }
      }),
  )
}

export interface DispatchCommit extends Commit, Dispatch {}

export const asDispatch = (commit: Commit): ReadonlyArray<DispatchCommit> => {
  const dispatch = parseDispatch(commit.message)
  return dispatch === undefined ? [] : [{ ...commit, ...dispatch }]
}

/** By an agent's id and the commit of its record, which never changes. */
const dispatches = makeMemo<DispatchCommit | undefined>()

/** The commit that made this agent. */
export const findDispatch = Effect.fnUntraced(function* (repo: Repository, { id, record }: Agent) {
  const [known, key] = [dispatches(repo), `${id} ${record.commit}`]
  if (!known.has(key)) {
    const found = yield* listCommits(repo, [record.commit], ["-1", `--grep=${dispatchPattern(id)}`])
    known.set(key, found.flatMap(asDispatch)[0])
  }
  return known.get(key)
})

/** The dispatch commits that lead to `commit`, newest first. */
export const listDispatches = (
  repo: Repository,
  commit: string,
  flags: ReadonlyArray<string> = [],
): Read<ReadonlyArray<DispatchCommit>> =>
  Effect.map(listCommits(repo, [commit], ["--first-parent", `--grep=${dispatchPattern()}`, ...flags]), (found) =>
    found.flatMap(asDispatch),
  )

export interface CommitChanges extends Commit {
  readonly changes: ReadonlyArray<Change>
}

/** What each of `commits` did to `paths`, against its first parent, in one process. */
export const withChanges = Effect.fnUntraced(function* <C extends Pick<Commit, "commit" | "parents">>(
  repo: Repository,
  commits: ReadonlyArray<C>,
  paths: ReadonlyArray<string>,
  flags: ReadonlyArray<string> = [],
) {
  if (commits.length === 0) return []
  const stdin = asLines(commits.map(({ commit, parents }) => [commit, ...parents.slice(0, 1)].join(" ")))
  const args = ["diff-tree", ...RAW_DIFF, ...flags, "--root", "--stdin", "--", ...paths]
  const records = recordsOf(yield* repo.git("read", args, { stdin }), "latin1").values()
  const byCommit = new Map<string, Array<Change>>()
  let current: Array<Change> = []
  for (const record of records) {
    if (record.startsWith(":")) current.push(parseChange(record, records))
    else byCommit.set(record, (current = []))
  }
  return commits.map((commit): C & Pick<CommitChanges, "changes"> => ({
    ...commit,
    changes: byCommit.get(commit.commit) ?? [],
  }))
})

/** What each commit of a branch did to `paths`, oldest first. Commits that `since` has are left out. */
export const listChanges = Effect.fnUntraced(function* (
  repo: Repository,
  tip: string,
  since: ReadonlyArray<string>,
  paths: ReadonlyArray<string>,
) {
  const commits = yield* listCommits(repo, [tip, ...since.map((old) => `^${old}`)], ["--first-parent", "--reverse"])
  return yield* withChanges(repo, commits, paths)
})
