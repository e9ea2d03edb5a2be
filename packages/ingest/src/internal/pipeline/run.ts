import * as Effect from "effect/Effect"
import * as Sink from "effect/Sink"
import * as Stream from "effect/Stream"
import { Archivist } from "forkleaf/archivist"
import { FileReader } from "../../FileReader.ts"
import { Ledger } from "../../Ledger.ts"
import type { IngestOptions } from "../../options.ts"
import { type Found, type Input, logWarnings, readInputs, type Step, warningsTo } from "../Input.ts"
import { logOf, makePlaceFinder, withoutStoredCopies } from "./prepare.ts"
import { Tally } from "./Tally.ts"

interface RunOptions extends IngestOptions {
  readonly project?: string | undefined
  /** Hears, batch by batch, of the inputs that need not be read again: all they hold is stored, or they were skipped. */
  readonly onDone?: (inputs: ReadonlyArray<Input>) => ReturnType<Ledger["Service"]["setBookmarks"]>
}

const sizeOf = (inputs: ReadonlyArray<Input>): { readonly inputs: number; readonly bytes: number } => ({
  inputs: inputs.length,
  bytes: inputs.reduce((sum, { size }) => sum + size, 0),
})

// A commit costs an fsync, so there should be few. These keep memory low, and an interrupted run's loss small.
const maxSteps = 512
const maxCharacters = 2_000_000

const charactersIn = (step: Step): number =>
  step._tag === "Found" ? step.found.conversation.turns.reduce((sum, { content }) => sum + content.length, 0) : 0

/** The steps that are committed together. */
const oneBatch = Sink.fold(
  () => ({ steps: new Array<Step>(), characters: 0 }),
  ({ steps, characters }) => steps.length < maxSteps && characters < maxCharacters,
  ({ steps, characters }, step: Step) => {
    steps.push(step)
    return Effect.succeed({ steps, characters: characters + charactersIn(step) })
  },
)

/** Archives inputs. One that cannot be read costs only itself, and is in the report. A failure to store ends the run. */
export const run = Effect.fnUntraced(function* (
  inputs: ReadonlyArray<Input>,
  { project, redact, keepFootprint, onEvent = logWarnings, onDone }: RunOptions,
) {
  const archivist = yield* Archivist
  const reader = yield* FileReader
  const tally = new Tally()
  const onWarning = warningsTo(onEvent)
  const withPlaces = yield* makePlaceFinder

  const addPlaces = (step: Step): Effect.Effect<Step> => {
    if (step._tag !== "Found") return Effect.succeed(step)
    return Effect.match(withPlaces(step.found), {
      onSuccess: (conversation): Step => ({ _tag: "Found", found: { ...step.found, conversation } }),
      onFailure: (error): Step => ({ _tag: "Failed", error }),
    })
  }

  const store = Effect.fnUntraced(function* (found: Found) {
    const { sessionId, forgotten, rules } = found.conversation
    const options = { project, redact, keepFootprint, log: logOf(found) }
    const { status, redacted } = yield* archivist.archiveConversation(found.conversation, options)
    if (rules === undefined) tally.countStored(sessionId, status, redacted)
    if (!forgotten || status !== "unchanged") return
    yield* onWarning(
      `${sessionId} was forgotten where this was exported, but is held here; "forkleaf forget" removes it`,
    )
  })

  const commit = Effect.fnUntraced(function* (batch: ReadonlyArray<Step>) {
    const steps = yield* Effect.forEach(batch, addPlaces, { concurrency: 4 })
    const found = steps.flatMap((step) => (step._tag === "Found" ? step.found : []))
    const sessions = yield* Effect.forEach(found, withoutStoredCopies)
    // All at once, which the memory turns into one transaction that keeps this order.
    yield* Effect.forEach(sessions, store, { concurrency: "unbounded", discard: true })

    const done = tally.countSteps(steps)
    if (onDone !== undefined && done.length > 0) yield* onDone(done)
    const ended = steps.flatMap((step) => (step._tag === "Ended" ? step.input : []))
    yield* onEvent({ _tag: "Stored", ...sizeOf(ended), conversations: found.length })
  })

  if (keepFootprint === false) yield* Ledger.use((ledger) => ledger.leaveOutFootprints)
  yield* onEvent({ _tag: "Started", ...sizeOf(inputs) })
  const readFile = yield* reader.open(inputs.flatMap(({ file }) => file ?? []))
  yield* readInputs(inputs, { readFile, onWarning }).pipe(
    Stream.transduce(oneBatch),
    Stream.runForEach(({ steps }) => (steps.length === 0 ? Effect.void : commit(steps))),
  )
  return tally.report
}, Effect.scoped)
