// Input often comes untyped, from a request or an SDK. Unchecked, a `Date` or a null content would fail inside the
// sink, where it looks like a fault of the store and takes down the other appends of its transaction.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { Conversation, Turn } from "forkleaf/core"
import { SinkError } from "../TreeLeafSink.ts"

/** What is wrong and where, on one line. It never quotes the input, which may hold a secret. */
export const problemIn = (error: Schema.SchemaError): string => error.message.replace(/\s+/g, " ")

/** Checks against the type of `schema`, or fails with a `SinkError` that names the wrong field and then gives `advice`. */
export const checkWith = <A>(
  schema: Schema.Schema<A>,
  advice: string,
): ((input: unknown) => Effect.Effect<A, SinkError>) => {
  const decode = Schema.decodeUnknownEffect(Schema.toType(schema))
  return (input) =>
    Effect.mapError(decode(input), (cause) => {
      const message = `Nothing was archived: ${problemIn(cause)}. ${advice}`
      return new SinkError({ kind: "InvalidInput", message, cause })
    })
}

// Tool calls are dropped unread, so their form does not matter.
const turns = Schema.Array(Turn.mapFields(Struct.omit(["toolCallsJson"])))
const replaces = Schema.optional(Schema.Struct({ from: Schema.Number, to: Schema.Number }))
const Session = Schema.Struct({ ...Conversation.fields, turns, replaces })

/** Checks a session's id, turns and details. */
export const checkSession = checkWith(Session, "Texts must be strings, and times DateTime.Utc values.")

const optionalSwitch = Schema.optional(Schema.NullOr(Schema.Boolean))
const Options = Schema.Struct({ redact: optionalSwitch, keepFootprint: optionalSwitch })

/** Checks that the options are an object. The details in them are checked with the session that they describe. */
export const checkOptions = checkWith(
  Options,
  "The options must be an object, with true or false for redact and keepFootprint.",
)

/** Checks that a conversation has fields to read. */
export const checkIsConversation = checkWith(
  Schema.Struct({ sessionId: Schema.String }),
  "A conversation is an object with a sessionId and turns.",
)

/** Checks the arguments of `appendLeaf`. */
export const checkLeaf = checkWith(
  Schema.Struct({
    markdown: Schema.String,
    meta: Schema.Struct({
      ...Session.fields,
      chunkId: Schema.String,
      tokenCount: Schema.Number,
      timestamp: Schema.DateTimeUtc,
    }),
  }),
  "A leaf is its Markdown and a LeafMeta.",
)

/** What a sink answers. One that seals nothing may leave the ids out. */
export const SinkAnswer = Schema.Struct({
  newSummaryIds: Schema.optional(Schema.Array(Schema.String)),
  status: Schema.optional(Schema.Literals(["added", "updated", "unchanged", "empty", "forgotten", "excluded"])),
  sealPending: Schema.optional(Schema.Boolean),
})

const decodeAnswer = Schema.decodeUnknownEffect(SinkAnswer)

/** Checks the answer of a sink, which may be plain JavaScript too. */
export const checkAnswer = (answer: unknown): Effect.Effect<typeof SinkAnswer.Type, SinkError> =>
  Effect.mapError(decodeAnswer(answer), (cause) => {
    const message = `The sink may have stored the leaf, but did not answer with an AppendResult: ${problemIn(cause)}.`
    return new SinkError({ kind: "Unusable", message, cause })
  })
