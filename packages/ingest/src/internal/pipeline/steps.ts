import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import type { GitRunner } from "forkleaf/git-layer"
import type { InputError } from "../../reports.ts"
import type { Found, Input, ReadContext } from "../Input.ts"

/** What reading gives. Each input has any number of the first two, and then `Ended`. */
export type Step =
  | { readonly _tag: "Found"; readonly found: Found }
  | { readonly _tag: "Failed"; readonly error: InputError }
  | { readonly _tag: "Ended"; readonly input: Input }

const stepOf = (result: Result.Result<Found, InputError>): Step =>
  Result.isSuccess(result) ? { _tag: "Found", found: result.success } : { _tag: "Failed", error: result.failure }

/** Reads the inputs, one after the other. */
export const readInputs = (inputs: ReadonlyArray<Input>, context: ReadContext): Stream.Stream<Step, never, GitRunner> =>
  Stream.flatMap(Stream.fromArray(inputs), (input) =>
    Stream.concat(Stream.map(input.read(context), stepOf), Stream.succeed<Step>({ _tag: "Ended", input })),
  )

// A commit costs an fsync, so there should be few. These keep memory low, and an interrupted run's loss small.
const maxSteps = 512
const maxCharacters = 2_000_000

const charactersIn = (step: Step): number =>
  step._tag === "Found" ? step.found.conversation.turns.reduce((sum, { content }) => sum + content.length, 0) : 0

const emptyBatch = (): { readonly steps: Array<Step>; characters: number } => ({ steps: [], characters: 0 })

/** Groups the steps that are committed together. */
export const inBatches = <R>(steps: Stream.Stream<Step, never, R>): Stream.Stream<ReadonlyArray<Step>, never, R> =>
  Stream.mapAccum(
    steps,
    emptyBatch,
    (current, step) => {
      const isFull = current.steps.length >= maxSteps || current.characters >= maxCharacters
      const batch = isFull ? emptyBatch() : current
      batch.steps.push(step)
      batch.characters += charactersIn(step)
      return [batch, isFull ? [current.steps] : []]
    },
    { onHalt: (last) => (last.steps.length > 0 ? [last.steps] : []) },
  )
