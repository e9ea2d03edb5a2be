import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Archivist } from "forkleaf/archivist"
import type { GitRunner } from "forkleaf/git-layer"
import { isExcluded } from "forkleaf/memory-tree"
import { FileReader } from "../../FileReader.ts"
import { Ledger } from "../../Ledger.ts"
import type { IngestOptions } from "../../options.ts"
import type { Found, Input } from "../Input.ts"
import { logWarnings, warningsTo } from "./events.ts"
import { withoutStoredCopies } from "./forks.ts"
import { makeProjectFinder } from "./projects.ts"
import { inBatches, readInputs, type Step } from "./steps.ts"
import { Tally } from "./Tally.ts"

interface RunOptions extends IngestOptions {
  readonly project?: string | undefined
  /** The projects and folders whose conversations are left out. */
  readonly exclusions?: ReadonlyArray<string>
  /** Hears, batch by batch, of the inputs that need not be read again: all they hold is stored, or they were skipped. */
  readonly onDone?: (inputs: ReadonlyArray<Input>) => ReturnType<Ledger["Service"]["setBookmarks"]>
}

const sizeOf = (inputs: ReadonlyArray<Input>): { readonly inputs: number; readonly bytes: number } => ({
  inputs: inputs.length,
  bytes: inputs.reduce((sum, { size }) => sum + size, 0),
})

/** Archives inputs. One that cannot be read costs only itself, and is in the report. A failure to store ends the run. */
export const run = Effect.fnUntraced(function* (
  inputs: ReadonlyArray<Input>,
  { project, redact, keepFootprint, exclusions = [], onEvent = logWarnings, onDone }: RunOptions,
) {
  const archivist = yield* Archivist
  const ledger = yield* Ledger
  const reader = yield* FileReader
  const tally = new Tally()
  const onWarning = warningsTo(onEvent)
  const withProject = makeProjectFinder()

  const addProject = (step: Step): Effect.Effect<Step, never, GitRunner> => {
    if (step._tag !== "Found" || project !== undefined) return Effect.succeed(step)
    return Effect.match(withProject(step.found), {
      onSuccess: (conversation): Step => ({ _tag: "Found", found: { ...step.found, conversation } }),
      onFailure: (error): Step => ({ _tag: "Failed", error }),
    })
  }

  const store = Effect.fnUntraced(function* ({ conversation, cwd, replaces }: Found) {
    if (isExcluded(exclusions, { project: conversation.project, cwd })) return tally.countExcluded()
    const options = { project, redact, keepFootprint, replaces }
    const { status, redacted } = yield* archivist.archiveConversation(conversation, options)
    tally.countStored(conversation.sessionId, status, redacted)
  })

  const storeTombstone = Effect.fnUntraced(function* ({ conversation }: Found) {
    const { sessionId, parentSessionId } = conversation
    const isTaken = yield* ledger.importTombstone({ sessionId, parentSessionId })
    tally.countStored(sessionId, isTaken ? "forgotten" : "unchanged", 0)
    if (isTaken) return
    yield* onWarning(
      `${sessionId} was forgotten where this was exported, but is held here; "forkleaf forget" removes it`,
    )
  })

  const commit = Effect.fnUntraced(function* (batch: ReadonlyArray<Step>) {
    const steps = yield* Effect.forEach(batch, addProject, { concurrency: 4 })
    const found = steps.flatMap((step) => (step._tag === "Found" ? step.found : []))
    const tombstones = found.filter(({ conversation }) => conversation.forgotten)
    const living = found.filter(({ conversation }) => !conversation.forgotten)
    const sessions = yield* Effect.forEach(living, withoutStoredCopies)
    // All at once, which the memory turns into one transaction that keeps this order.
    yield* Effect.forEach(sessions, store, { concurrency: "unbounded", discard: true })
    yield* Effect.forEach(tombstones, storeTombstone, { discard: true })

    const done = tally.countSteps(steps)
    if (onDone !== undefined && done.length > 0) yield* onDone(done)
    const ended = steps.flatMap((step) => (step._tag === "Ended" ? step.input : []))
    yield* onEvent({ _tag: "Stored", ...sizeOf(ended), conversations: found.length })
  })

  yield* onEvent({ _tag: "Started", ...sizeOf(inputs) })
  const readFile = yield* reader.open(inputs.flatMap(({ file }) => file ?? []))
  yield* readInputs(inputs, { readFile, onWarning }).pipe(inBatches, Stream.runForEach(commit))
  return tally.report
}, Effect.scoped)
