import * as Schema from "effect/Schema"

const detail = { detail: Schema.String }

const Reason = Schema.Union([
  Schema.TaggedStruct("CannotRead", detail),
  Schema.TaggedStruct("NotUnderstood", detail),
  Schema.TaggedStruct("Damaged", detail),
  Schema.TaggedStruct("TooLarge", detail),
])
/** Why an input was refused. */
export type Reason = typeof Reason.Type

/** An input could not be read to its end. The transcripts that came before the error are whole. */
export class TranscriptError extends Schema.TaggedError<TranscriptError>()("TranscriptError", {
  /** The file's path, or the name given to a stream. */
  input: Schema.String,
  reason: Reason,
  /** What to do about it, in place of the usual advice for `CannotRead`. */
  advice: Schema.optional(Schema.String),
}) {
  override get message(): string {
    const { input, reason, advice = "Check the path and its permissions." } = this
    switch (reason._tag) {
      case "CannotRead":
        return `Cannot read ${input}: ${reason.detail}. ${advice}`
      case "NotUnderstood":
        return `${input} is not a transcript: ${reason.detail}. Convert it to a format that forkleaf reads, such as "turns".`
      case "Damaged":
        return `${input} is damaged: ${reason.detail}. Repair it, or export it again.`
      case "TooLarge":
        return `${input} is past a limit: ${reason.detail}. Split it, or take that part out.`
    }
  }
}
