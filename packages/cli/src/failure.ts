import * as Schema from "effect/Schema"

/** Any tagged error. It is printed as one message, and the exit code is 1. */
export interface Failure {
  readonly _tag: string
  readonly message: string
}

/** Arguments that parse but make no sense together. The exit code is 2. */
export class UsageError extends Schema.TaggedError<UsageError>()("UsageError", { message: Schema.String }) {}

/** A file named by a flag, or standard input, could not be read. */
export class UnreadableInput extends Schema.TaggedError<UnreadableInput>()("UnreadableInput", {
  message: Schema.String,
}) {}

/** Ends with exit code 1 and no message: the command has already printed its findings or failures. */
export class AlreadyReported extends Schema.TaggedError<AlreadyReported>()("AlreadyReported", {}) {}
