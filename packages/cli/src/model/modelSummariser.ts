import * as OpenAiLanguageModel from "@effect/ai-openai-compat/OpenAiLanguageModel"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Redacted from "effect/Redacted"
import { Summariser, SummariserError } from "forkleaf/memory-tree"
import { layerModelSummariser } from "forkleaf/memory-tree/ai"
import { discreetly, findEndpoint } from "#memory-tree/models/endpoint"
import { plainCompletion } from "./plainCompletion.ts"

const endpoint = Effect.mapError(findEndpoint(plainCompletion), (message) => new SummariserError({ message }))

const discreet = (key: Redacted.Redacted | undefined, { name, summarise }: Summariser): Summariser => ({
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
    Effect.map(endpoint, ({ client, key, timeout }) =>
      Layer.effect(
        Summariser,
        Summariser.useSync((summariser) => discreet(key, summariser)),
      ).pipe(
        Layer.provide(layerModelSummariser({ name: model, timeout, maxPromptTokens })),
        Layer.provide(OpenAiLanguageModel.layer({ model })),
        Layer.provide(client),
      ),
    ),
  )
