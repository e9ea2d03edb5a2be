import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { type Agents, InvalidRequest } from "forkleaf/git-layer"

/** What these methods of `Agents` can fail with. */
export type ErrorOf<Method extends Exclude<keyof Agents["Service"], "repo">> = Effect.Error<
  ReturnType<Agents["Service"][Method]>
>

/** Decodes the options that plain JavaScript passed, where `null` is an option left out. `what` names them in the error. */
export const decodeInput = <A>(
  schema: Schema.Decoder<A>,
  what: string,
  given: unknown,
): Effect.Effect<A, InvalidRequest> => {
  const options = Predicate.isObject(given) ? Record.filter(given, Predicate.isNotNull) : (given ?? {})
  const refusal = ({ message }: Error) =>
    new InvalidRequest({ reason: { _tag: "InvalidInput", detail: `Correct ${what}. ${message.replace(/\s+/g, " ")}` } })
  return Effect.mapError(Schema.decodeUnknownEffect(schema)(options), refusal)
}
