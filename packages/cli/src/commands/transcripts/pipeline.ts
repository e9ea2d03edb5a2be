import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import { Archivist } from "forkleaf/archivist"
import type { Conversation } from "forkleaf/core"
import { MemoryTree } from "forkleaf/memory-tree"
import { TranscriptError } from "forkleaf/transcripts"
import type { Failure } from "../../failure.ts"
import { type Batch, type Ending, inBatches } from "./batches.ts"
import { keepHeapSmall } from "./heap.ts"
import { makeProgress, type Progress, silentProgress } from "./progress.ts"
import { makeProjectFinder } from "./projects.ts"
import { readAhead } from "./readAhead.ts"
import type { Found, Source } from "./source.ts"
import { droppedKinds, emptySummary, type Summary } from "./summary.ts"

export interface PipelineOptions<E, R> {
  /** The project of every conversation, in place of its own. */
  readonly project?: string | undefined
  /** The default is true. */
  readonly redact?: boolean | undefined
  /** No progress and no warnings. */
  readonly silent?: boolean | undefined
  /** Hears, batch by batch, of the sources that need not be read again: all they hold is committed, or they were skipped. */
  readonly onStored?: ((sources: ReadonlyArray<Source>) => Effect.Effect<void, E, R>) | undefined
}

const endingOf = (source: Source, failures: ReadonlyArray<Failure>, hasConversations: boolean): Ending => {
  const [failure] = failures
  if (failure === undefined) return { source, failures, skipped: hasConversations ? undefined : "it is empty" }
  const isStranger = failure instanceof TranscriptError && failure.reason._tag === "NotUnderstood"
  return isStranger && source.isOptional
    ? { source, failures: [], skipped: failure.reason.detail }
    : { source, failures, skipped: undefined }
}

/** A source's conversations, then its ending. */
const readSource = (
  source: Source,
  read: Source["read"],
  progress: Progress,
): Stream.Stream<Result.Result<Found, Ending>> => {
  const failures: Array<Failure> = []
  let hasConversations = false
  return read(progress.warn).pipe(
    Stream.filterMap((result) => {
      if (Result.isFailure(result)) failures.push(result.failure)
      else hasConversations = true
      return Result.map(result, Result.succeed)
    }),
    Stream.concat(Stream.sync(() => Result.fail(endingOf(source, failures, hasConversations)))),
  )
}

const tally = (summary: Summary, { found, endings }: Batch): void => {
  for (const { dropped } of found) for (const kind of droppedKinds) summary.dropped[kind] += dropped?.[kind] ?? 0
  for (const { source, failures, skipped } of endings) {
    if (skipped !== undefined) summary.skipped.push({ path: source.name, reason: skipped })
    for (const error of failures) summary.failures.push({ path: source.name, error })
  }
}

/**
 * Read, find the project, redact, archive. A source that cannot be read costs only itself and is in the summary;
 * a memory that cannot be written ends the run.
 */
export const archiveSources = Effect.fn("archiveSources")(
  function* <E = never, R = never>(sources: ReadonlyArray<Source>, options: PipelineOptions<E, R> = {}) {
    const archivist = yield* Archivist
    const memory = yield* MemoryTree
    const progress = options.silent ? silentProgress : yield* makeProgress(sources)
    const withProject = makeProjectFinder()
    const summary = emptySummary()
    const { project, redact } = options

    const store = Effect.fnUntraced(function* (conversation: Conversation) {
      const { status, redacted } = yield* archivist.archiveConversation(conversation, { project, redact })
      summary.statuses[status]++
      summary.redacted += redacted
    })

    const bury = Effect.fnUntraced(function* ({ sessionId, parentSessionId }: Conversation) {
      const isBuried = yield* memory.importTombstone({ sessionId, parentSessionId })
      summary.statuses[isBuried ? "forgotten" : "unchanged"]++
      if (isBuried) return
      yield* progress.warn(
        `${sessionId} was forgotten where this was exported, but is held here; "forkleaf forget" removes it`,
      )
    })

    const commit = Effect.fnUntraced(function* (batch: Batch) {
      const conversations =
        project === undefined
          ? yield* Effect.forEach(batch.found, withProject, { concurrency: 4 })
          : batch.found.map(({ conversation }) => conversation)
      // All at once, which the memory makes one transaction, in this order.
      const living = conversations.filter(({ forgotten }) => !forgotten)
      yield* Effect.forEach(living, store, { concurrency: "unbounded", discard: true })
      for (const conversation of conversations) if (conversation.forgotten) yield* bury(conversation)

      tally(summary, batch)
      progress.advance({ sources: batch.endings.map(({ source }) => source), conversations: conversations.length })
      const stored = batch.endings.flatMap(({ source, failures }) => (failures.length === 0 ? source : []))
      if (stored.length > 0 && options.onStored !== undefined) yield* options.onStored(stored)
    })

    yield* keepHeapSmall(sources)
    const readerOf = yield* readAhead(sources)
    const items = Stream.flatMap(Stream.fromArray(sources), (source) => readSource(source, readerOf(source), progress))
    yield* Stream.runForEach(inBatches(items), commit)
    return summary
  },
  Effect.scoped,
  Effect.provide(Archivist.layer),
)
