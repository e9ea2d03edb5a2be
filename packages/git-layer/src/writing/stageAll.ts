import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { Tip } from "../repo/branches.ts"
import { onDisk } from "../repo/disk.ts"
import { type Change, changesIn, outside, pathsOf, RAW_DIFF } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { recordsOf } from "../runner/command.ts"
import { indexInfo, patiently } from "./checkOut.ts"
import { journaled } from "./journal.ts"
import { keptOutIn } from "./keptOut.ts"

export interface StageOptions {
  /** Paths below which ignored files are staged too. */
  readonly forced: ReadonlyArray<string>
  /** What the worker's own commits did, oldest first. What must be kept out is taken out of those too. */
  readonly committed: ReadonlyArray<Change>
}

/** Stages everything in a worktree but what is kept out. Gives how the index then differs from the branch. */
export const stageAll = Effect.fnUntraced(function* (
  repo: Repository,
  { ref, commit }: Tip,
  cwd: string,
  { forced, committed }: StageOptions,
) {
  const git = (args: ReadonlyArray<string>, stdin?: Buffer) => patiently(repo.git("commit", args, { cwd, stdin }))
  const addAllBut = (paths: ReadonlyArray<string>) =>
    Effect.as(git(["add", "--all", "--sparse", "--", ...outside(paths)]), paths)
  const readChanges = Effect.map(git(["diff-index", "--cached", ...RAW_DIFF, commit, "--"]), changesIn)
  const innerRepositories = Effect.map(git(["ls-files", "-z", "--others", "--exclude-standard"]), (output) =>
    recordsOf(output).flatMap((path) => (path.endsWith("/") ? [path.slice(0, -1)] : [])),
  )

  const stage = Effect.gen(function* () {
    // git gives up at an inner repository that has no commit. To look for one first would cost every step a process.
    const passedOver = yield* Effect.catch(addAllBut([]), (error) =>
      Effect.flatMap(innerRepositories, (paths) => (paths.length === 0 ? Effect.fail(error) : addAllBut(paths))),
    )
    if (forced.length > 0) yield* git(["add", "--force", "--sparse", "--", ...forced])
    const changes = yield* readChanges
    const unwanted = yield* onDisk(() => unwantedAmong(cwd, [...committed, ...changes]))
    if (unwanted.length === 0) return { changes, leftOut: passedOver }
    const asBefore = unwanted.map(({ bytes, before }) => ({ bytes, version: before }))
    yield* git(["update-index", "-z", "--index-info"], indexInfo(asBefore, commit.length))
    return { changes: yield* readChanges, leftOut: [...passedOver, ...pathsOf(unwanted)] }
  })
  return yield* journaled(repo, { _tag: "Stage", ref, worktree: cwd }, stage)
})

/** The first change to each path that is kept out. */
const unwantedAmong = (worktree: string, changes: ReadonlyArray<Change>): ReadonlyArray<Change> => {
  const isKeptOut = keptOutIn(worktree)
  const unwanted = changes.filter(({ path }) => isKeptOut(path))
  return Object.values(Arr.groupBy(unwanted, ({ path }) => `/${path}`)).map(Arr.headNonEmpty)
}
