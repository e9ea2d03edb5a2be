import * as OpenAiEmbeddingModel from "@effect/ai-openai-compat/OpenAiEmbeddingModel"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { findEndpoint, type Reshape } from "./endpoint.ts"
import { ENDPOINT_PREFIX, type LoadedModel, type ModelSettings, unavailable } from "./Model.ts"

const Embedding = Schema.Struct({ embedding: Schema.Unknown, index: Schema.optional(Schema.NullOr(Schema.Int)) })

const decodeEmbeddings = Schema.decodeUnknownOption(
  Schema.fromJsonString(Schema.Struct({ data: Schema.Array(Embedding) })),
)

/** Gemini leaves out an index of 0, and some servers all. Those vectors belong, in order, to the texts that are left. */
const plainEmbeddings: Reshape = (body) =>
  Option.map(decodeEmbeddings(body), ({ data }) => {
    const taken = new Set(data.map(({ index }) => index))
    const left = [...data.keys()].filter((index) => !taken.has(index))
    return { model: "", data: data.map(({ embedding, index }) => ({ embedding, index: index ?? left.shift() })) }
  })

/** A model at the OpenAI-compatible endpoint that the environment names. */
export const loadFromEndpoint = Effect.fnUntraced(function* (settings: ModelSettings) {
  const endpoint = Effect.mapError(findEndpoint(plainEmbeddings), (why) => unavailable(settings.name, why))
  const { client, key, timeout } = yield* endpoint
  const model = yield* Effect.provideContext(
    OpenAiEmbeddingModel.make({ model: settings.name.slice(ENDPOINT_PREFIX.length) }),
    yield* Layer.build(client),
  )
  return { settings, model, timeout, key } satisfies LoadedModel
})
