import * as OpenAiClient from "@effect/ai-openai-compat/OpenAiClient"
import * as OpenAiLanguageModel from "@effect/ai-openai-compat/OpenAiLanguageModel"
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { Summariser, SummariserError } from "forkleaf/memory-tree"
import { layerModelSummariser } from "forkleaf/memory-tree/ai"
import { discreetly, endpointSettings } from "#memory-tree/environment"
import { plainCompletions } from "./plainCompletions.ts"

const endpoint = Effect.mapError(endpointSettings, (message) => new SummariserError({ message }))

const discreet = (key: string | undefined, { name, summarise }: Summariser): Summariser => ({
  name,
  summarise: (request) =>
    Effect.mapError(summarise(request), ({ message }) => new SummariserError({ message: discreetly(message, key) })),
})

/** Summaries by `model`, at the OpenAI-compatible endpoint that the environment names. */
export const modelSummariser = (
  model: string,
  maxPromptTokens: number | undefined,
): Layer.Layer<never, SummariserError> =>
  Layer.unwrap(
    Effect.map(endpoint, ({ url, key, timeout }) =>
      Layer.effect(
        Summariser,
        Summariser.useSync((summariser) => discreet(key, summariser)),
      ).pipe(
        Layer.provide(layerModelSummariser({ name: model, timeout, maxPromptTokens })),
        Layer.provide(OpenAiLanguageModel.layer({ model })),
        Layer.provide(
          OpenAiClient.layer({
            apiUrl: url,
            apiKey: key === undefined ? undefined : Redacted.make(key),
            transformClient: plainCompletions,
          }),
        ),
        Layer.provide(FetchHttpClient.layer),
      ),
    ),
  )
