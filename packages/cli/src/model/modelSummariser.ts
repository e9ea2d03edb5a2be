import * as OpenAiClient from "@effect/ai-openai-compat/OpenAiClient"
import * as OpenAiLanguageModel from "@effect/ai-openai-compat/OpenAiLanguageModel"
import * as Config from "effect/Config"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { Summariser, SummariserError } from "forkleaf/memory-tree"
import { layerModelSummariser } from "forkleaf/memory-tree/ai"
import { plainCompletions } from "./plainCompletions.ts"

/** A variable that is empty or blank counts as not set. */
const setting = (name: string): Effect.Effect<string | undefined> =>
  Config.String(name).pipe(
    Effect.map((value) => value.trim() || undefined),
    Effect.orElseSucceed(() => undefined),
  )

const isPlainHttpUrl = (text: string): boolean => URL.canParse(text) && /^https?:\/\/[^@/]+(?:\/|$)/i.test(text)

const endpointSettings = Effect.gen(function* () {
  const refuse = (message: string): SummariserError => new SummariserError({ message })
  const url = yield* setting("OPENAI_BASE_URL")
  const key = yield* setting("OPENAI_API_KEY")
  const seconds = Number((yield* setting("FORKLEAF_MODEL_TIMEOUT")) ?? 120)
  // With neither, conversations would go to a default server that is sure to refuse them.
  if (url === undefined && key === undefined) {
    return yield* refuse("--model needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server that takes no key. Set one.")
  }
  if (url !== undefined && !isPlainHttpUrl(url)) {
    return yield* refuse(
      "OPENAI_BASE_URL must be an http or https URL with no password, as in http://localhost:11434/v1.",
    )
  }
  if (key !== undefined && !/^[ -~]+$/.test(key)) {
    return yield* refuse("OPENAI_API_KEY has a character that no key has. Copy the key again.")
  }
  if (!(seconds > 0)) return yield* refuse("FORKLEAF_MODEL_TIMEOUT must be a number of seconds above 0.")
  return { url: url?.replace(/\/+$/, ""), key, timeout: Duration.seconds(seconds) }
})

/** Servers quote a key that they refuse, and may answer with a whole page. */
const discreet = (key: string | undefined, { name, summarise }: Summariser): Summariser => ({
  name,
  summarise: (request) =>
    Effect.mapError(summarise(request), ({ message }) => {
      const safe = key === undefined ? message : message.replaceAll(key, "[REDACTED]")
      return new SummariserError({ message: safe.length > 800 ? `${safe.slice(0, 600)} … ${safe.slice(-150)}` : safe })
    }),
})

/** Summaries by `model`, at the OpenAI-compatible endpoint that the environment names. */
export const modelSummariser = (
  model: string,
  maxPromptTokens: number | undefined,
): Layer.Layer<never, SummariserError> =>
  Layer.unwrap(
    Effect.map(endpointSettings, ({ url, key, timeout }) =>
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
