// Plain JavaScript can pass anything, so every package decodes its arguments here, and trusts them from there on.
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import * as SchemaGetter from "effect/SchemaGetter"

/** The `reason` of every error that a bad argument causes. Nothing was done. `detail` says what to correct. */
export const InvalidInput = Schema.TaggedStruct("InvalidInput", { detail: Schema.String })
/** The `reason` of every error that a bad argument causes. */
export type InvalidInput = typeof InvalidInput.Type

/** For an argument that has the right shape and still cannot be acted on. */
export const invalidInput = (detail: string): InvalidInput => ({ _tag: "InvalidInput", detail })

/** What is wrong and where, on one line. It never quotes the input, which may hold a secret. */
export const problemIn = (error: Schema.SchemaError): string => error.message.replace(/\s+/g, " ")

/** Decodes what `callee` was given. The caller puts the reason into its own error. */
export const decodeInput = <A>(
  callee: string,
  schema: Schema.Decoder<A>,
  given: unknown,
): Effect.Effect<A, InvalidInput> =>
  Effect.mapError(Schema.decodeUnknownEffect(schema)(given), (error) =>
    invalidInput(`Correct the arguments of ${callee}. ${problemIn(error)}`),
  )

/** JSON has no `undefined`, so `null` also says that an option, or the whole object, is left out. */
const withoutNulls = (options: unknown): unknown =>
  Predicate.isObject(options) ? Record.filter(options, Predicate.isNotNull) : (options ?? {})

const WithoutNulls = Schema.Unknown.pipe(
  Schema.decode({ decode: SchemaGetter.transform(withoutNulls), encode: SchemaGetter.passthrough() }),
)

/** An object of options with these fields. */
export const Options = <const Fields extends Schema.Struct.Fields>(
  fields: Fields,
): Schema.compose<Schema.Struct<Fields>, typeof WithoutNulls> =>
  WithoutNulls.pipe(Schema.decodeTo(Schema.Struct(fields)))

export const optionalText = Schema.optional(Schema.String)

export const optionalTexts = Schema.optional(Schema.Array(Schema.String))

export const optionalSwitch = Schema.optional(Schema.Boolean)

/** A callback. Only that it is a function can be checked. */
export const optionalFunction = <F>(): Schema.optional<Schema.declare<F>> =>
  Schema.optional(Schema.declare((value): value is F => Predicate.isFunction(value), { expected: "a function" }))
