import * as Context from "effect/Context"
import type * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { type Conversation, Footprint, MemoryRules, Place, type Turn } from "forkleaf/core"
import { decodeInput, Options, optionalSwitch, optionalText, optionalTexts, problemIn } from "#core/input/decode"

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

/** Archiving failed. `kind` says why, and `cause` holds the sink's own error. */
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

/** The `tokenCount` of a text, which summaries and budgets share: UTF-8 bytes / 4, rounded down, at least 1. */
export const estimateTokens = (text: string): number => Math.max(1, Math.floor(Buffer.byteLength(text) / 4))

const optionalTime = Schema.optional(Schema.DateTimeUtc)
const Instant = Schema.Number.check(Schema.makeFilter((time) => !Number.isNaN(time), { expected: "a number, not NaN" }))
const HasRecordAt = Schema.declare((value): value is SourceLog["hasRecordAt"] => Predicate.isFunction(value), {
  expected: "a function",
})

const describingFields = {
  project: optionalText,
  title: optionalText,
  source: optionalText,
  parentSessionId: optionalText,
  timestamp: optionalTime,
  footprint: Schema.optional(Footprint),
  places: Schema.optional(Schema.Array(Place)),
}

/** The fields of `SessionDetails`, and a time. */
export const detailFields = {
  ...describingFields,
  log: Schema.optional(
    Schema.Struct({ hasRecordAt: HasRecordAt, hasRewinds: Schema.Boolean, formerSessionId: optionalText }),
  ),
  replaces: Schema.optional(Schema.Struct({ from: Instant, to: Instant })),
}

/** The fields of a `Conversation`. Tool calls are dropped unread, so their form does not matter. */
export const sessionFields = {
  ...describingFields,
  sessionId: Schema.String,
  turns: Schema.Array(Schema.Struct({ role: Schema.String, content: Schema.String, timestamp: optionalTime })),
  forgotten: optionalSwitch,
  fingerprint: optionalText,
  rules: Schema.optional(MemoryRules),
}

const Leaf = Schema.Struct({
  markdown: Schema.String,
  meta: Options({
    ...sessionFields,
    ...detailFields,
    chunkId: Schema.String,
    tokenCount: Schema.Number,
    timestamp: Schema.DateTimeUtc,
  }),
})

/** The schema of an `AppendResult`. A sink that seals nothing may leave the ids out. */
export const SinkAnswer = Schema.Struct({
  newSummaryIds: optionalTexts,
  status: Schema.optional(Schema.Literals(["added", "updated", "unchanged", "empty", "forgotten", "excluded"])),
  sealPending: optionalSwitch,
})

/** Unchecked, a `Date` or a null content would fail inside the sink, and take the other appends of its transaction along. */
export const decodeForSink = <A>(
  callee: string,
  schema: Schema.Decoder<A>,
  given: unknown,
): Effect.Effect<A, SinkError> =>
  Effect.mapError(
    decodeInput(callee, schema, given),
    ({ _tag, detail }) => new SinkError({ kind: _tag, message: detail }),
  )

/** Decodes the arguments of `appendLeaf`. */
export const decodeLeaf = (
  markdown: unknown,
  meta: unknown,
): Effect.Effect<{ readonly markdown: string; readonly meta: LeafMeta }, SinkError> =>
  decodeForSink("appendLeaf", Leaf, { markdown, meta })

/** Decodes the answer of a sink, which may be plain JavaScript too. */
export const decodeAnswer = (answer: unknown): Effect.Effect<typeof SinkAnswer.Type, SinkError> =>
  Effect.mapError(Schema.decodeUnknownEffect(SinkAnswer)(answer), (cause) => {
    const message = `The sink may have stored the leaf, but did not answer with an AppendResult: ${problemIn(cause)}.`
    return new SinkError({ kind: "Unusable", message, cause })
  })
