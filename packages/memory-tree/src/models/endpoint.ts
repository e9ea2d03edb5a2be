import * as OpenAiClient from "@effect/ai-openai-compat/OpenAiClient"
import * as OpenAiEmbeddingModel from "@effect/ai-openai-compat/OpenAiEmbeddingModel"
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { endpointSettings } from "./environment.ts"
import { ENDPOINT_PREFIX, type LoadedModel, type ModelSettings, unavailable } from "./Model.ts"

/** A model at the OpenAI-compatible endpoint that the environment names. */
export const loadFromEndpoint = Effect.fnUntraced(function* (settings: ModelSettings) {
  const endpoint = yield* Effect.mapError(endpointSettings, (why) => unavailable(settings.name, why))
  const key = endpoint.key === undefined ? undefined : Redacted.make(endpoint.key)
  const client = Layer.provide(OpenAiClient.layer({ apiUrl: endpoint.url, apiKey: key }), FetchHttpClient.layer)
  const model = yield* Effect.provideContext(
    OpenAiEmbeddingModel.make({ model: settings.name.slice(ENDPOINT_PREFIX.length) }),
    yield* Layer.build(client),
  )
  return { settings, model, timeout: endpoint.timeout, key } satisfies LoadedModel
})
