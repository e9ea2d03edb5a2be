import * as DateTime from "effect/DateTime"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import type { Turn } from "forkleaf/core"

const Count = Schema.Int.check(Schema.isGreaterThanOrEqualTo(0))

/** The schema of one turn in the per-turn store. */
export const ArchivedTurn = Schema.Struct({
  sessionId: Schema.String,
  /** Its place in the session, from 0. The store assigns it. */
  seq: Count,
  timestampMs: Schema.Int,
  role: Schema.String,
  content: Schema.String,
  lesson: Schema.optional(Schema.String),
  toolCallsJson: Schema.optional(Schema.String),
  costMicrodollars: Count,
})
/** One turn in the per-turn store, with its number, time and cost. */
export type ArchivedTurn = typeof ArchivedTurn.Type

/** The schema of what `recordTurn` takes. */
export const NewTurn = Schema.Struct({
  ...Struct.omit(ArchivedTurn.fields, ["seq"]),
  timestampMs: Schema.optional(Schema.Int),
  costMicrodollars: Schema.optional(Count),
})
/** A turn to record. The time defaults to now and the cost to 0; a `seq` is ignored. */
export type NewTurn = typeof NewTurn.Type & { readonly seq?: number | undefined }

/** A session's entries as turns, ready to archive. A time that no date can hold is left out. */
export const entriesToTurns = (entries: ReadonlyArray<ArchivedTurn>): ReadonlyArray<Turn> =>
  entries.map(({ role, content, toolCallsJson, timestampMs }) => ({
    role,
    content,
    ...(toolCallsJson === undefined ? {} : { toolCallsJson }),
    ...Option.match(DateTime.make(timestampMs), { onNone: () => ({}), onSome: (timestamp) => ({ timestamp }) }),
  }))
