import * as Schema from "effect/Schema"

/** One message of a conversation. In JSON, `timestamp` is an ISO string. */
export const Turn = Schema.Struct({
  role: Schema.String,
  content: Schema.String,
  toolCallsJson: Schema.optional(Schema.String),
  timestamp: Schema.optional(Schema.DateTimeUtcFromString),
})
/** One message of a conversation: who spoke, and the words. */
export type Turn = typeof Turn.Type
