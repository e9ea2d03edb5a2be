// Plain JavaScript can pass anything, so arguments are checked where they come in, and trusted from there on.
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { TranscriptError } from "../TranscriptError.ts"
import { formatNames } from "./7-formats/index.ts"

const wrongArgument = (input: string, problem: string, advice: string): TranscriptError =>
  new TranscriptError({ input, reason: { _tag: "CannotRead", detail: problem.replace(/\s+/g, " ") }, advice })

type Check = (input: string, given: unknown) => Effect.Effect<unknown, TranscriptError>

const checkWith = (schema: Schema.Decoder<unknown>, advice: string): Check => {
  const decode = Schema.decodeUnknownEffect(schema)
  return (input, given) => Effect.mapError(decode(given), ({ message }) => wrongArgument(input, message, advice))
}

// JSON has no `undefined`, so `null` also says that an option is left out.
const text = Schema.optional(Schema.NullOr(Schema.String))
const texts = Schema.optional(Schema.NullOr(Schema.Array(Schema.String)))
const format = Schema.optional(Schema.NullOr(Schema.Literals(formatNames)))
const callback = Schema.optional(Schema.NullOr(Schema.declare(Predicate.isFunction, { expected: "a function" })))

/** Checks the path of a file or a folder. */
export const checkPath = checkWith(Schema.String, "Give its path as a string.")

/** Checks the messages of `readMessages`. Each one's shape is for the formats to judge. */
export const checkList = checkWith(Schema.Array(Schema.Unknown), "Give the messages as an array.")

/** Checks the options of a reader. */
export const checkOptions = checkWith(
  Schema.NullishOr(Schema.Struct({ format, name: text, sessionId: text, sessionIds: texts, onWarning: callback })),
  "Correct the options.",
)

/** Checks the options of `findFiles`. */
export const checkFindOptions = checkWith(
  Schema.NullishOr(
    Schema.Struct({
      exclude: texts,
      include: callback,
      isWhole: callback,
    }),
  ),
  "Correct the options.",
)

/** The same bytes, or a failure as soon as they turn out to be something else. */
export const checkBytes = <E, R>(
  input: string,
  bytes: Stream.Stream<Uint8Array, E, R>,
): Stream.Stream<Uint8Array, E | TranscriptError, R> => {
  const notBytes = (): TranscriptError => wrongArgument(input, "it is not bytes", "Give a Stream of Uint8Array.")
  if (!Stream.isStream(bytes)) return Stream.fail(notBytes())
  return Stream.mapArrayEffect(bytes, (chunks) =>
    chunks.every((chunk) => ArrayBuffer.isView(chunk)) ? Effect.succeed(chunks) : Effect.fail(notBytes()),
  )
}
