import * as Effect from "effect/Effect"
import type { GitErrors } from "../../GitError.ts"
import { AgentNotFound, type InvalidRequest, type RepositoryFileError } from "../errors.ts"
import { requireIdle } from "../repo/activity.ts"
import { type Branch, listBranches } from "../repo/branches.ts"
import { diffTrees } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { requireLinked, requireRoomFor } from "../repo/worktree.ts"
import { rehearseFiles } from "./checkOut.ts"
import { withLock } from "./lock.ts"
import { recover, recoverAbandoned } from "./recovery.ts"
import { moveBranch } from "./steps.ts"
import { commitAside, commitInWorktree } from "./verifiedCommit.ts"
import { type Edit, writeCommit } from "./writeCommits.ts"

/** Asking git costs a process, a tenth of an append. A program that goes on writing asks once in this many writes. */
const WRITES_PER_MAINTENANCE = 8

const writeCounts = new WeakMap<Repository, number>()

/** What `git commit` does last. It packs objects when they have piled up, in the background unless told otherwise. */
const maintain = Effect.fnUntraced(function* (repo: Repository) {
  const writes = writeCounts.get(repo) ?? 0
  writeCounts.set(repo, writes + 1)
  if (repo.maintenance === undefined || writes % WRITES_PER_MAINTENANCE !== 0) return
  yield* Effect.ignore(repo.git("commit", repo.maintenance))
})

/** Every write begins by completing the steps of writers that were killed. Reads change nothing, and need not. */
export const afterRecovery = <A, E>(
  repo: Repository,
  lock: string,
  body: Effect.Effect<A, E>,
): Effect.Effect<A, E | RepositoryFileError> => withLock(repo, lock, Effect.andThen(recoverAbandoned(repo), body))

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

/** Writes the commit, on no branch yet. It fails if the branch's worktree could not follow it. */
const prepareCommit = Effect.fnUntraced(function* (
  repo: Repository,
  { commit: from, worktree }: Branch,
  edits: ReadonlyArray<Edit>,
  message: string,
) {
  const to = yield* writeCommit(repo, { parents: [from], edits, message })
  if (worktree === null) return { to, changes: [] }
  const changes = yield* diffTrees(repo, from, to)
  yield* requireRoomFor(repo, worktree, changes)
  yield* rehearseFiles(repo, worktree, changes)
  return { to, changes }
})

export interface CommitOptions {
  /** `git commit` makes it, with the repository's hooks and signing. */
  readonly verify?: boolean | undefined
  /** The branch does not exist yet. Its `commit` is where it starts. */
  readonly isNew?: boolean | undefined
}

/** Commits `edits` on a branch that the caller is the writer of. */
export const commitOn = Effect.fnUntraced(function* (
  repo: Repository,
  branch: Branch,
  edits: ReadonlyArray<Edit>,
  message: string,
  { verify, isNew }: CommitOptions = {},
) {
  const { ref, commit: from, worktree } = branch
  const { to: unsigned, changes } = yield* prepareCommit(repo, branch, edits, message)
  if (verify && worktree !== null)
    return yield* commitInWorktree(repo, branch, worktree, { unsigned, changes, message })
  const to = verify ? yield* commitAside(repo, branch, { unsigned, message }) : unsigned
  yield* moveBranch(repo, { ref, worktree, from: isNew ? "" : from, to, staged: from })
  return to
})
