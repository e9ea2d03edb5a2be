// An answer that a program reads. It is still the model's text, so it is recorded and archived as any other.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { problemIn } from "#core/input/decode"
import { parseJson } from "#core/input/json"
import { invalid, type InvalidRequest } from "#git-layer/repo/InvalidRequest"

export interface AnswerForm<A = unknown> {
  /** For the system prompt. */
  readonly instruction: string
  /** It fails with what is wrong. */
  readonly decode: (answer: string) => Effect.Effect<A, string>
}

const FENCED = /^```[a-z]*[ \t]*\r?\n([^]*?)^```/gim

/** What an answer may mean, likeliest first. Models like to put JSON in a fence, and a text needs no quotes. */
const readingsOf = (answer: string): ReadonlyArray<Schema.Json> => {
  const fenced = Array.from(answer.matchAll(FENCED), ([, code = ""]) => code).slice(-1)
  return [...[answer, ...fenced].map(parseJson).filter((json) => json !== undefined), answer]
}

export const answerFormOf = Effect.fnUntraced(function* <A>(
  schema: Schema.Codec<A, unknown>,
): Effect.fn.Return<AnswerForm<A>, InvalidRequest> {
  const { schema: root, definitions } = yield* Effect.try({
    try: () => Schema.toJsonSchemaDocument(schema),
    catch: () => invalid("Give as answer a Schema of what JSON can hold."),
  })
  const jsonSchema = Object.keys(definitions).length === 0 ? root : { ...root, $defs: definitions }
  const decodeJson = Schema.decodeUnknownEffect(Schema.toCodecJson(schema), { errors: "all" })
  return {
    instruction: `When you have finished, reply with nothing but JSON that fits this schema:\n\n${JSON.stringify(jsonSchema)}`,
    decode: (answer) => {
      const attempts = readingsOf(answer).map((reading) => Effect.mapError(decodeJson(reading), problemIn))
      // If none fits, the likeliest says why.
      return attempts.reduce((first, next) => Effect.catch(first, (problem) => Effect.mapError(next, () => problem)))
    },
  }
})
