import * as Schema from "effect/Schema"

/** A tool of `DelegationToolkit` could not do what was asked. In a run, the model is told, and the run goes on. */
export class DelegationError extends Schema.TaggedError<DelegationError>()("DelegationError", {
  message: Schema.String,
}) {}
