import * as Effect from "effect/Effect"
import type { GitErrors } from "../GitError.ts"
import { requireIdle } from "../repo/activity.ts"
import { type Agent, type Branch, isAgent, isOwnRecord, LIVE } from "../repo/branches.ts"
import { recordPattern } from "../repo/commitMessages.ts"
import { listCommits } from "../repo/commits.ts"
import { AgentNotFound, type RepositoryFileError } from "../repo/errors.ts"
import { type InvalidRequest, refuse } from "../repo/InvalidRequest.ts"
import { diffTrees } from "../repo/objects.ts"
import { readBranch } from "../repo/recent.ts"
import type { Repository } from "../repo/repository.ts"
import { requireLinked, requireRoomFor } from "../repo/worktree.ts"
import { rehearseFiles } from "./checkOut.ts"
import type { RefMove } from "./journal.ts"
import { withLock } from "./lock.ts"
import { recover, recoverAbandoned } from "./recovery.ts"
import { moveBranch, moveRefs, moveRefsBeside } from "./steps.ts"
import { commitAside, commitInWorktree } from "./verifiedCommit.ts"
import { type Edit, type NewCommit, writeCommit } from "./writeCommits.ts"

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

/** The agents that have shown their branch to be their record. Finding out walks it. */
const ownRecords = new WeakMap<Repository, Set<string>>()

/** Fails for a branch that was fetched without its record: an entry written to it would start a second conversation. */
export const requireRecord = Effect.fnUntraced(function* (repo: Repository, agent: Agent) {
  const known = ownRecords.get(repo) ?? new Set()
  if (!isOwnRecord(agent) || known.has(agent.id)) return
  if ((yield* listCommits(repo, [agent.commit], ["-1", `--grep=${recordPattern(agent.id)}`])).length === 0) {
    return yield* refuse({ _tag: "RecordMissing", agent: agent.id })
  }
  ownRecords.set(repo, known.add(agent.id))
})

/** The branch as it is once its unfinished step is complete. An agent's branch that someone deleted is made again. */
const current = Effect.fnUntraced(function* (repo: Repository, ref: string) {
  yield* recover(repo, ref)
  const branch = yield* readBranch(repo, ref)
  if (branch === undefined || !isAgent(branch) || branch.head !== undefined) return branch
  yield* moveRefs(repo, "recover", [{ ref, from: "", to: branch.commit }])
  return yield* readBranch(repo, ref)
})

/**
 * What a writer changes. A record that stands apart can be written whatever state the work is in, and `refs` can be
 * deleted even if the record is missing.
 */
type Part = "record" | "work" | "refs"

/** Runs `write` as the only writer of a branch, on the branch as it is by then. */
export const asWriterOf = <A, E>(
  repo: Repository,
  ref: string,
  part: Part,
  write: (branch: Branch) => Effect.Effect<A, E>,
): Effect.Effect<A, E | AgentNotFound | InvalidRequest | RepositoryFileError | GitErrors<"read" | "recover">> =>
  afterRecovery(
    repo,
    ref,
    Effect.gen(function* () {
      const branch = (yield* current(repo, ref)) ?? (yield* new AgentNotFound({ agent: ref.replace(LIVE, "") }))
      if (part !== "refs" && isAgent(branch)) yield* requireRecord(repo, branch)
      if (part !== "record" || !isAgent(branch) || isOwnRecord(branch)) {
        yield* requireIdle(repo, ref)
        yield* requireLinked(repo, branch)
      }
      return yield* write(branch)
    }),
  ).pipe(Effect.tap(() => maintain(repo)))

export const asWriterOfAgent = <A, E>(
  repo: Repository,
  id: string,
  part: Part,
  write: (agent: Agent) => Effect.Effect<A, E>,
): ReturnType<typeof asWriterOf<A, E | AgentNotFound>> =>
  asWriterOf<A, E | AgentNotFound>(repo, LIVE + id, part, (branch) =>
    isAgent(branch) ? write(branch) : Effect.fail(new AgentNotFound({ agent: id })),
  )

/** Writes the commit, on no branch yet. It fails if the branch's worktree could not follow it. */
const prepareCommit = Effect.fnUntraced(function* (
  repo: Repository,
  { commit: from, worktree }: Branch,
  commit: Omit<NewCommit, "parents">,
) {
  const to = yield* writeCommit(repo, { ...commit, parents: [from] })
  if (worktree === null) return { to, changes: [] }
  const changes = yield* diffTrees(repo, from, to)
  yield* requireRoomFor(repo, worktree, changes)
  yield* rehearseFiles(repo, worktree, changes)
  return { to, changes }
})

export interface CommitOptions extends Pick<NewCommit, "authoredAgo"> {
  /** `git commit` makes it, with the repository's hooks and signing. */
  readonly verify?: boolean | undefined
  /** The branch does not exist yet. Its `commit` is where it starts. */
  readonly isNew?: boolean | undefined
  /** The refs to move in the same transaction, given the new commit. */
  readonly alongside?: (commit: string) => Effect.Effect<ReadonlyArray<RefMove>, GitErrors<"commit">>
}

/** Commits `edits` on a branch that the caller is the writer of. */
export const commitOn = Effect.fnUntraced(function* (
  repo: Repository,
  branch: Branch,
  edits: ReadonlyArray<Edit>,
  message: string,
  { verify, isNew, authoredAgo, alongside }: CommitOptions = {},
) {
  const { ref, commit: from, worktree } = branch
  const { to: unsigned, changes } = yield* prepareCommit(repo, branch, { edits, message, authoredAgo })
  if (verify && worktree !== null) {
    const commit = yield* commitInWorktree(repo, branch, worktree, { unsigned, changes, message })
    // `git commit` has moved the branch by itself.
    if (alongside !== undefined) yield* moveRefsBeside(repo, { ref, commit }, yield* alongside(commit))
    return commit
  }
  const to = verify ? yield* commitAside(repo, branch, { unsigned, message }) : unsigned
  const others = alongside && (yield* alongside(to))
  yield* moveBranch(repo, { ref, worktree, from: isNew ? "" : from, to, staged: from, others })
  return to
})
