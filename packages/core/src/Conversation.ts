import * as Schema from "effect/Schema"
import { Footprint } from "./Footprint.ts"
import { Turn } from "./Turn.ts"

/** A session's turns, and what is known about the session. Encoded, it is one line of the `turns` format. */
export const Conversation = Schema.Struct({
  sessionId: Schema.String,
  turns: Schema.Array(Turn),
  project: Schema.optional(Schema.String),
  title: Schema.optional(Schema.String),
  source: Schema.optional(Schema.String),
  /** Set on a sub-agent's conversation, so that forgetting the parent forgets it too. */
  parentSessionId: Schema.optional(Schema.String),
  footprint: Schema.optional(Footprint),
  /** When it took place. Used only if its last turn has no time. */
  timestamp: Schema.optional(Schema.DateTimeUtcFromString),
  /** Marks a tombstone in an export. It has no turns. */
  forgotten: Schema.optional(Schema.Boolean),
})
/** A session's turns, and what is known about the session: what readers give and the Archivist takes. */
export type Conversation = typeof Conversation.Type
