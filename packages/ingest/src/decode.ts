// Plain JavaScript can pass anything, so arguments are checked where they come in, and trusted from there on.
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { IngestError } from "./IngestError.ts"

/** Decodes an argument. `what` names it in the error. */
export const decodeArgument = <A>(
  schema: Schema.Decoder<A>,
  what: string,
  given: unknown,
): Effect.Effect<A, IngestError> =>
  Effect.mapError(Schema.decodeUnknownEffect(schema)(given), ({ message }) => {
    const detail = `${what} cannot be used (${message.replace(/\s+/g, " ")})`
    return new IngestError({ reason: { _tag: "InvalidInput", detail } })
  })

/** Decodes an object of options. JSON has no `undefined`, so `null` also says that an option is left out. */
export const decodeOptions = <A>(schema: Schema.Decoder<A>, given: unknown): Effect.Effect<A, IngestError> => {
  const present = Predicate.isObject(given) ? Record.filter(given, Predicate.isNotNull) : (given ?? {})
  return decodeArgument(schema, "the options", present)
}
