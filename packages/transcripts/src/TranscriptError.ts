import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InvalidInput } from "forkleaf/core"
import { decodeInput } from "#core/input/decode"

const detail = { detail: Schema.String }

const Reason = Schema.Union([
  InvalidInput,
  Schema.TaggedStruct("CannotRead", detail),
  Schema.TaggedStruct("Locked", {}),
  Schema.TaggedStruct("NewerFormat", detail),
  Schema.TaggedStruct("NotUnderstood", detail),
  Schema.TaggedStruct("Damaged", detail),
  Schema.TaggedStruct("TooLarge", detail),
])
/** Why an input was refused. */
export type Reason = typeof Reason.Type

/** An input could not be read to its end. The transcripts that came before the error are whole. */
export class TranscriptError extends Schema.TaggedError<TranscriptError>()("TranscriptError", {
  /** The file's path, or the name given to a stream. It is empty for `InvalidInput`. */
  input: Schema.String,
  reason: Reason,
}) {
  override get message(): string {
    const { input, reason } = this
    switch (reason._tag) {
      case "InvalidInput":
        return reason.detail
      case "CannotRead":
        return `Cannot read ${input}: ${reason.detail}. Check the path and its permissions.`
      case "Locked":
        return `Cannot read ${input}: the database is locked, or another program is changing it. Try again in a moment.`
      case "NewerFormat":
        return `Cannot read ${input}: ${reason.detail}. Update forkleaf.`
      case "NotUnderstood":
        return `${input} is not a transcript: ${reason.detail}. Convert it to a format that forkleaf reads, such as "turns".`
      case "Damaged":
        return `${input} is damaged: ${reason.detail}. Repair it, or export it again.`
      case "TooLarge":
        return `${input} is past a limit: ${reason.detail}. Split it, or take that part out.`
    }
  }
}

/** Decodes the arguments of `callee`. */
export const decodeArguments = <A>(
  callee: string,
  schema: Schema.Decoder<A>,
  given: unknown,
): Effect.Effect<A, TranscriptError> =>
  Effect.mapError(decodeInput(callee, schema, given), (reason) => new TranscriptError({ input: "", reason }))
