// Calls that run at once share a worktree, so one's edits cannot be told from another's. A commit must hold a call's
// edits and its result, or neither. So a result waits for as long as the worktree may hold another call's edits.
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Semaphore from "effect/Semaphore"
import { entryFromToolResults, type ToolOutcome } from "forkleaf/core"
import { Agents } from "forkleaf/git-layer"
import { emit } from "./family.ts"

export interface Job<E, R> {
  readonly run: Effect.Effect<ToolOutcome, E, R>
  /** Asked once it has failed. */
  readonly mayHaveEdited: () => boolean
}

/** A call that fails stays open. The others still finish, since stopping them would leave their work half done. */
export const runBatch = Effect.fnUntraced(function* <E, R>(
  agent: string,
  jobs: ReadonlyArray<Job<E, R>>,
  concurrency: number | "unbounded",
) {
  const agents = yield* Agents
  const oneAtATime = (yield* Semaphore.make(1)).withPermits(1)
  const unrecorded: Array<ToolOutcome> = []
  /** The calls that are running, or have failed with edits. */
  let unfinished = 0

  const recordIfSafe = Effect.gen(function* () {
    if (unrecorded.length === 0) return []
    const all = unfinished === 0
    if (!all && (yield* agents.setAside(agent, { dryRun: true })).paths.length > 0) return []
    yield* agents.append(agent, entryFromToolResults(unrecorded), { all })
    return unrecorded.splice(0)
  })

  const end = (job: Job<E, R>, exit: Exit.Exit<ToolOutcome, E>) =>
    Effect.suspend(() => {
      if (Exit.isSuccess(exit)) unrecorded.push(exit.value)
      if (Exit.isSuccess(exit) || !job.mayHaveEdited()) unfinished--
      return recordIfSafe
    })

  const runOne = Effect.fnUntraced(function* (job: Job<E, R>) {
    // No call begins while the worktree is being committed.
    yield* oneAtATime(Effect.sync(() => unfinished++))
    const { exit, recorded } = yield* Effect.uninterruptibleMask(
      Effect.fnUntraced(function* (restore) {
        const exit = yield* Effect.exit(restore(job.run))
        return { exit, recorded: yield* oneAtATime(end(job, exit)) }
      }),
    )
    for (const { id, name = "", result, isFailure = false } of recorded)
      yield* emit({ _tag: "Result", agent, id, name, result, isFailure })
    yield* exit
  })

  yield* Exit.asVoidAll(yield* Effect.forEach(jobs, (job) => Effect.exit(runOne(job)), { concurrency }))
})
