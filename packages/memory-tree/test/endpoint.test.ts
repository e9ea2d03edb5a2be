import { json } from "node:stream/consumers"
import { expect, it } from "@effect/vitest"
import * as AiError from "effect/ai/AiError"
import * as Clock from "effect/Clock"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as TestClock from "effect/testing/TestClock"
import { serve } from "../../../test/support/loopback.ts"
import { askForVectors } from "../src/models/ask.ts"
import { failedWith, retried } from "../src/models/attempts.ts"
import { loadFromEndpoint } from "../src/models/remote.ts"

const vectorsFrom = (env: Record<string, string>) =>
  loadFromEndpoint({ name: "openai:mock" }).pipe(
    Effect.flatMap((model) => askForVectors(model, ["0", "1", "2"], { as: "passage", retryPolicy: retried(0) })),
    Effect.provideService(ConfigProvider.ConfigProvider, ConfigProvider.fromEnvRecord(env)),
    Effect.scoped,
    Effect.runPromise,
  )

const endpoint = (reshape = (data): object => ({ data })) =>
  serve(async (request, response) => {
    const { input } = (await json(request)) as { input: Array<string> }
    response.end(JSON.stringify(reshape(input.map((text, index) => ({ index, embedding: [Number(text)] })))))
  })

const withoutZero = ({ index, embedding }) => ({ index: index || undefined, embedding })

it.each([
  ["no index of 0", (data) => ({ data: data.map(withoutZero) })],
  ["no index of 0, in reverse", (data) => ({ data: data.map(withoutZero).toReversed() })],
  ["no index at all", (data) => ({ data: data.map(({ embedding }) => ({ embedding })) })],
  ["other details", (data) => ({ data, object: "embeddings", model: null, usage: { total_tokens: 3 } })],
])("reads an answer with %s", async (_, reshape) => {
  expect(await vectorsFrom({ OPENAI_BASE_URL: await endpoint(reshape) })).toEqual([[0], [1], [2]])
})

it("asks by way of the proxy, but not for a model on this machine", async () => {
  // It forwards nothing, and answers for any host.
  const HTTP_PROXY = await endpoint((data) => ({ data: data.map(() => ({ embedding: [7] })) }))
  expect(await vectorsFrom({ HTTP_PROXY, OPENAI_BASE_URL: "http://model.invalid/v1" })).toEqual([[7], [7], [7]])
  expect(await vectorsFrom({ HTTP_PROXY, OPENAI_BASE_URL: await endpoint() })).toEqual([[0], [1], [2]])

  const broken = await serve((_, response) => response.destroy())
  const failure = vectorsFrom({
    HTTP_PROXY: broken.replace("//", "//me:secret@"),
    OPENAI_BASE_URL: "http://model.invalid",
  })
  await expect(failure).rejects.toThrow(/^(?!.*secret).*model\.invalid.*HTTP_PROXY/)
})

const MINUTE_OF_TRIES = [0, 0.5, 1.5, 3.5, 7.5, 15.5, 31.5, 63.5]

it.effect.each([
  ["says no more", {}, {}, MINUTE_OF_TRIES],
  ["asks for no wait", {}, { "retry-after": "0" }, MINUTE_OF_TRIES],
  ["asks for a wait in its body", { details: [{ retryDelay: "40s" }] }, {}, [0, 40, 80]],
  ["is of a whole day", { details: [{ violations: [{ quotaId: "RequestsPerDayPerProject" }] }] }, {}, [0]],
  ["is of money", { code: "insufficient_quota" }, {}, [0]],
] as const)("a limit that %s", ([, error, headers, expected]) =>
  Effect.gen(function* () {
    const http = { response: { status: 429, headers }, body: JSON.stringify([{ error }], undefined, 2) }
    const refusal = AiError.make({ module: "m", method: "m", reason: new AiError.QuotaExhaustedError({ http }) })
    const seconds: Array<number> = []
    const attempt = Effect.map(Clock.currentTimeMillis, (now) => seconds.push(now / 1000))
    const fiber = yield* attempt.pipe(Effect.andThen(failedWith(refusal)), retried(), Effect.flip, Effect.forkChild)
    yield* TestClock.adjust("1 hour")
    yield* Fiber.join(fiber)
    expect(seconds).toEqual(expected)
  }),
)
