// Plain JavaScript can pass anything, so arguments are checked where they come in, and trusted from there on.
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { InvalidRequest } from "./errors.ts"

/** JSON has no `undefined`, so `null` also says that an option is left out. */
const withoutNulls = (options: unknown): unknown =>
  Predicate.isObject(options) ? Record.filter(options, Predicate.isNotNull) : (options ?? {})

/** Decodes an object of options. `what` names it in the error. */
export const decodeInput = <A>(
  schema: Schema.Decoder<A>,
  what: string,
  given: unknown,
): Effect.Effect<A, InvalidRequest> =>
  Effect.mapError(
    Schema.decodeUnknownEffect(schema)(withoutNulls(given)),
    ({ message }) => new InvalidRequest({ message: `Correct ${what}. ${message.replace(/\s+/g, " ")}` }),
  )

export const optionalText = Schema.optional(Schema.String)

export const optionalSwitch = Schema.optional(Schema.Boolean)

export const optionalRoles = Schema.optional(Schema.Array(Schema.String))

/** One segment of a path, which no file system takes for `.`, `..` or `.git`. */
export const isFileName = (name: string): boolean =>
  !/[/\\\0]|^(\.git|git~1)?[. ]*(:|$)/i.test(name.replace(/\p{Cf}/gu, "")) && Buffer.byteLength(name) <= 255
