import * as Context from "effect/Context"
import type * as DateTime from "effect/DateTime"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Conversation, Footprint, Turn } from "forkleaf/core"

/** The app's log that a session was read from. By it a sink can tell a turn that was misread from one that is missing. */
export interface SourceLog {
  /** Whether the log has a record of this very time, in epoch milliseconds, be it dialog or not. */
  readonly hasRecordAt: (time: number) => boolean
  /** Some of its records were dialog, and were left out because they had been rewound. */
  readonly hasRewinds: boolean
  /** The id under which an earlier reader stored these turns, if it was another one. */
  readonly formerSessionId?: string | undefined
}

/** What a caller may say about a session, beside its turns. */
export interface SessionDetails {
  readonly project?: string | undefined
  readonly title?: string | undefined
  readonly source?: string | undefined
  readonly parentSessionId?: string | undefined
  /** What the session did. It is no part of the Markdown or the `chunkId`. */
  readonly footprint?: Footprint | undefined
  /** Where it ran, from its first folder on. */
  readonly places?: Conversation["places"]
  readonly log?: SourceLog | undefined
  /**
   * Marks a corrected reading: these turns take the place of all that are stored for this period, where they would
   * otherwise only add to them. The times are epoch milliseconds, and both are included.
   */
  readonly replaces?: { readonly from: number; readonly to: number } | undefined
}

/** What a sink is told about a leaf, beside its Markdown. An export's tombstones and rules come as leaves with no turns. */
export interface LeafMeta extends SessionDetails, Pick<Conversation, "forgotten" | "fingerprint" | "rules"> {
  readonly chunkId: string
  readonly sessionId: string
  readonly tokenCount: number
  readonly timestamp: DateTime.Utc
  /** The cleaned turns, because the Markdown cannot be parsed back. */
  readonly turns: ReadonlyArray<Turn>
}

/** What a sink did with a leaf. `empty` had no turns to store. `forgotten` and `excluded` must stay out. */
export type LeafStatus = "added" | "updated" | "unchanged" | "empty" | "forgotten" | "excluded"

/** A sink's answer: the summaries that the leaf caused to be sealed, and its status, which defaults to `added`. */
export interface AppendResult {
  readonly newSummaryIds: ReadonlyArray<string>
  readonly status?: LeafStatus | undefined
  /** The leaf is stored, but a summary that is due has not been written. */
  readonly sealPending?: boolean | undefined
}

/** Archiving failed. `kind` says why, and `cause` holds the sink's own error or the `SchemaError` of bad input. */
export class SinkError extends Schema.TaggedError<SinkError>()("SinkError", {
  /** Absent if the sink does not say. Only `Unavailable` is worth trying again with nothing changed. */
  kind: Schema.optional(Schema.Literals(["InvalidInput", "Full", "Unavailable", "AccessDenied", "Unusable"])),
  message: Schema.String,
  cause: Schema.optional(Schema.Defect()),
}) {}

/** Where archived conversations go: the memory tree, a `RecordingSink` in tests, or a store of your own. */
export class TreeLeafSink extends Context.Service<
  TreeLeafSink,
  { readonly appendLeaf: (markdown: string, meta: LeafMeta) => Effect.Effect<AppendResult, SinkError> }
>()("forkleaf/archivist/TreeLeafSink") {}
