import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { decodeInput, InvalidInput } from "#core/input/decode"

/** A call was refused before anything was stored. */
export class IngestError extends Schema.TaggedError<IngestError>()("IngestError", {
  reason: Schema.Union([
    InvalidInput,
    Schema.TaggedStruct("SeveralConversations", {}),
    Schema.TaggedStruct("NoSuchSession", { path: Schema.String }),
  ]),
}) {
  override get message(): string {
    const { reason } = this
    switch (reason._tag) {
      case "InvalidInput":
        return reason.detail
      case "SeveralConversations":
        return "Nothing was archived: sessionId names one conversation, and the input has more. Leave it out."
      case "NoSuchSession":
        return `${reason.path} does not exist, so there is nothing to archive`
    }
  }
}

/** Decodes the arguments of `callee`. */
export const decodeArguments = <A>(
  callee: string,
  schema: Schema.Decoder<A>,
  given: unknown,
): Effect.Effect<A, IngestError> =>
  Effect.mapError(decodeInput(callee, schema, given), (reason) => new IngestError({ reason }))
