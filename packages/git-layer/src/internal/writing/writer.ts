import * as Effect from "effect/Effect"
import type { GitErrors } from "../../GitError.ts"
import { AgentNotFound, type InvalidRequest, type RepositoryFileError, UncommittedChanges } from "../errors.ts"
import { requireIdle } from "../repo/activity.ts"
import { type Branch, listBranches } from "../repo/branches.ts"
import { diffTrees } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { requireLinked, requireRoomFor } from "../repo/worktree.ts"
import { rehearseFiles } from "./checkOut.ts"
import { withLock } from "./lock.ts"
import { recover, recoverAbandoned } from "./recovery.ts"
import { moveBranch } from "./steps.ts"
import { type Edit, writeCommit } from "./writeCommits.ts"

/** What `git commit` does last. It packs objects when they have piled up, in the background unless told otherwise. */
const maintain = ({ git, maintenance }: Repository): Effect.Effect<void> =>
  maintenance === undefined ? Effect.void : Effect.ignore(git("commit", maintenance))

/** Every write begins by completing the steps of writers that were killed. Reads change nothing, and need not. */
const afterRecovery = <A, E>(repo: Repository, lock: string, body: Effect.Effect<A, E>) =>
  withLock(repo, lock, Effect.andThen(recoverAbandoned(repo), body))

/** Held while an agent is made or removed, so that limits and keys are exact. It is taken before any branch's lock. */
export const withLineageLock = <A, E>(
  repo: Repository,
  body: Effect.Effect<A, E>,
): Effect.Effect<A, E | RepositoryFileError> => afterRecovery(repo, "lineage", body)

/** Runs `write` as the only writer of a branch, on the branch as it is by then. */
export const asWriterOf = <B extends Branch, A, E>(
  repo: Repository,
  seen: B,
  write: (branch: B) => Effect.Effect<A, E>,
): Effect.Effect<A, E | AgentNotFound | InvalidRequest | RepositoryFileError | GitErrors<"read" | "recover">> =>
  afterRecovery(
    repo,
    seen.ref,
    Effect.gen(function* () {
      yield* requireIdle(repo, seen.ref)
      yield* recover(repo, seen.ref)
      const now = (yield* listBranches(repo, seen.ref)).find(({ ref }) => ref === seen.ref)
      if (now === undefined) return yield* new AgentNotFound({ agent: seen.id ?? seen.ref })
      yield* requireLinked(repo, now)
      return yield* write({ ...seen, commit: now.commit, worktree: now.worktree })
    }),
  ).pipe(Effect.tap(() => maintain(repo)))

type CommitError = UncommittedChanges | RepositoryFileError | GitErrors<"read" | "commit" | "update worktree">

/** Commits `edits` on a branch that the caller is the writer of, unless its worktree could not follow. */
export const commitOn = Effect.fnUntraced(function* (
  repo: Repository,
  { ref, commit: from, worktree }: Branch,
  edits: ReadonlyArray<Edit>,
  message: string,
): Effect.fn.Return<string, CommitError> {
  const to = yield* writeCommit(repo, { parents: [from], edits, message })
  if (worktree !== null) {
    const changes = yield* diffTrees(repo, from, to)
    const unmerged = yield* requireRoomFor(repo, worktree, changes)
    if (unmerged.length > 0) return yield* new UncommittedChanges({ worktree, paths: unmerged })
    yield* rehearseFiles(repo, worktree, changes)
  }
  yield* moveBranch(repo, { ref, worktree, from, to, staged: from })
  return to
})

/** Commits one entry, even while the agent is settling a conflict: that is when it has most to say. */
export const commitEntryOn = Effect.fnUntraced(function* (
  repo: Repository,
  { ref, commit: from, worktree }: Branch,
  file: { readonly path: string; readonly content: string },
  message: string,
): Effect.fn.Return<string, CommitError> {
  const to = yield* writeCommit(repo, { parents: [from], edits: [file], message })
  const unmerged = worktree === null ? [] : yield* requireRoomFor(repo, worktree, yield* diffTrees(repo, from, to))
  yield* moveBranch(repo, {
    ref,
    worktree,
    from,
    to,
    staged: from,
    onlyFile: unmerged.length > 0 ? file.path : undefined,
  })
  return to
})
