// The OpenAI-compatible endpoint that the environment names. It writes summaries and makes vectors.
import * as OpenAiClient from "@effect/ai-openai-compat/OpenAiClient"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientResponse from "effect/http/HttpClientResponse"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Redacted from "effect/Redacted"
import { keySetting, setting, urlSetting } from "./environment.ts"
import { proxiedFetch } from "./proxy.ts"

export { discreetly } from "./environment.ts"

/** Gives the body of an answer OpenAI's own shape. One that it cannot read is left as it is. */
export type Reshape = (body: string) => Option.Option<object>

/** Servers that call themselves OpenAI-compatible differ in their answers, and Effect's client reads only OpenAI's own. */
const reshaping = (reshape: Reshape): ((client: HttpClient.HttpClient) => HttpClient.HttpClient) =>
  HttpClient.transformResponse(
    Effect.flatMap(
      Effect.fnUntraced(function* (response) {
        const plain = response.status === 200 ? reshape(yield* response.text) : Option.none()
        return Option.isNone(plain)
          ? response
          : HttpClientResponse.fromWeb(response.request, Response.json(plain.value))
      }),
    ),
  )

const isOnThisMachine = (url: string): boolean =>
  /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(new URL(url).hostname)

export interface Endpoint {
  readonly client: Layer.Layer<OpenAiClient.OpenAiClient>
  readonly key: Redacted.Redacted | undefined
  readonly timeout: Duration.Duration
}

/** The failure is a sentence for the user. */
export const findEndpoint = Effect.fnUntraced(function* (reshape: Reshape): Effect.fn.Return<Endpoint, string> {
  const url = yield* urlSetting("OPENAI_BASE_URL", "http://localhost:11434/v1")
  const keyText = yield* keySetting("OPENAI_API_KEY")
  const seconds = Number((yield* setting("FORKLEAF_MODEL_TIMEOUT")) ?? 120)
  // With neither, conversations would go to a default server that is sure to refuse them.
  if (url === undefined && keyText === undefined) {
    return yield* Effect.fail(
      "--model needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server that takes no key. Set one.",
    )
  }
  if (!(seconds > 0)) return yield* Effect.fail("FORKLEAF_MODEL_TIMEOUT must be a number of seconds above 0.")

  // Conversations that are meant for a model on this machine must not leave it by way of a proxy.
  const request = yield* proxiedFetch({ bypass: url !== undefined && isOnThisMachine(url) })
  const key = keyText === undefined ? undefined : Redacted.make(keyText)
  const client = OpenAiClient.layer({ apiUrl: url, apiKey: key, transformClient: reshaping(reshape) }).pipe(
    Layer.provide(FetchHttpClient.layer),
    Layer.provide(Layer.succeed(FetchHttpClient.Fetch, request)),
  )
  return { client, key, timeout: Duration.seconds(seconds) }
})
