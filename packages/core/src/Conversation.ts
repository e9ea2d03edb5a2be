import * as Schema from "effect/Schema"
import { MemoryRules } from "./memory/MemoryRules.ts"
import { Place } from "./memory/Place.ts"

/** One message of a conversation. In JSON, `timestamp` is an ISO string. */
export const Turn = Schema.Struct({
  role: Schema.String,
  content: Schema.String,
  toolCallsJson: Schema.optional(Schema.String),
  timestamp: Schema.optional(Schema.DateTimeUtcFromString),
})
/** One message of a conversation: who spoke, and the words. */
export type Turn = typeof Turn.Type

/** What a session did, beside what was said. It comes from the tool calls, and of their output holds only `errors`. */
export const Footprint = Schema.Struct({
  /** The paths that it edited: relative to `cwd` if they are inside it. */
  files: Schema.Array(Schema.String),
  /** The shell commands that it ran. */
  commands: Schema.Array(Schema.String),
  /** The hashes of the commits that it made, as short or as long as git printed them. */
  commits: Schema.Array(Schema.String),
  /** For each command that failed, the lines that say why: at most 300 characters. Absent if there are none. */
  errors: Schema.optional(Schema.Array(Schema.String)),
  branch: Schema.optional(Schema.String),
  cwd: Schema.optional(Schema.String),
})
/** The files that a session edited, the commands that it ran, the errors that it met and the commits that it made. */
export type Footprint = typeof Footprint.Type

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
  /** Where it ran, from its first folder on. By these a memory knows a renamed project, and what is excluded. */
  places: Schema.optional(Schema.Array(Place)),
  /** When it took place. Used only if its last turn has no time. */
  timestamp: Schema.optional(Schema.DateTimeUtcFromString),
  /** Marks a tombstone in an export. It has no turns. */
  forgotten: Schema.optional(Schema.Boolean),
  /** On the tombstone of a session that had no id of its own: a hash by which it is known under another name. */
  fingerprint: Schema.optional(Schema.String),
  /** Marks a line of an export that is no session. It has an empty id, and no turns. */
  rules: Schema.optional(MemoryRules),
})
/** A session's turns, and what is known about the session: what readers give and the Archivist takes. */
export type Conversation = typeof Conversation.Type
