import { expect, it } from "@effect/vitest"
import * as AiError from "effect/ai/AiError"
import * as LanguageModel from "effect/ai/LanguageModel"
import * as Clock from "effect/Clock"
import * as DateTime from "effect/DateTime"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import * as TestClock from "effect/testing/TestClock"
import { Summariser } from "forkleaf/memory-tree"
import { layerModelSummariser } from "forkleaf/memory-tree/ai"
import { withoutReasoning } from "../../src/ai/reasoning.ts"
import { summaryPrompt } from "../../src/ai/summaryPrompt.ts"

const child = (text, title = "A title") => ({ title, timestamp: DateTime.makeUnsafe("2025-03-04"), text })
const refusal = (reason) => Effect.fail(AiError.make({ module: "mock", method: "generateText", reason }))

/** Asks a model that always does `answer`, and gives the result and the time of each attempt. */
const summarise = Effect.fnUntraced(function* (answer: Effect.Effect<string, AiError.AiError>, options = {}) {
  const times: Array<number> = []
  const model = LanguageModel.make({
    generateText: Effect.fnUntraced(function* () {
      times.push(yield* Clock.currentTimeMillis)
      return [{ type: "text" as const, text: yield* answer }]
    }),
    streamText: () => Stream.empty,
  })
  const layer = Layer.provide(
    layerModelSummariser({ name: "mock", ...options }),
    Layer.effect(LanguageModel.LanguageModel, model),
  )
  const fiber = yield* Summariser.use((by) => by.summarise({ children: [child("hello")], maxTokens: 3 })).pipe(
    Effect.provide(layer),
    Effect.catchTag("SummariserError", ({ message }) => Effect.succeed(message)),
    Effect.forkChild,
  )
  yield* TestClock.adjust("1 hour")
  return { text: yield* Fiber.join(fiber), times }
})

it.effect("drops leading reasoning, and cuts the answer between characters", () =>
  Effect.gen(function* () {
    expect((yield* summarise(Effect.succeed("<think>hm</think>\n a🧵🧵🧵🧵"))).text).toBe("a🧵🧵")
  }),
)

it.effect("times out each attempt, backs off, and stops after the retries", () =>
  Effect.gen(function* () {
    const { text, times } = yield* summarise(Effect.never, { timeout: "10 seconds", retries: 3 })
    expect(times).toEqual([0, 10_500, 21_500, 33_500])
    expect(text).toContain("no answer came within 10s")
  }),
)

it.effect("waits as a rate limit asks, but at most a minute", () =>
  Effect.gen(function* () {
    const { times } = yield* summarise(refusal(new AiError.RateLimitError({ retryAfter: Duration.days(1) })))
    expect(times).toEqual([0, 60_000, 120_000])
  }),
)

it.effect.each([
  ["7", [0, 7000, 14_000]],
  ["Thu, 01 Jan 1970 00:00:20 GMT", [0, 20_000, 20_000]],
  ["soon", [0, 500, 1500]],
] as const)("waits as a busy server asks: %s", ([header, expected]) =>
  Effect.gen(function* () {
    const http = { response: { status: 503, headers: { "retry-after": header } } }
    const { times } = yield* summarise(refusal(new AiError.InternalProviderError({ description: "busy", http })))
    expect(times).toEqual(expected)
  }),
)

it.each([
  ["hm, so\n</think>\n\nA tree.", "A tree."],
  ["<think>a</think><THINKING>b `code`</THINKING>A <reasoning>c</reasoning>tree.", "A tree."],
  ["[THINK]hm[/THINK]A tree.\n<think>and yet", "A tree."],
  ["<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final<|message|>A tree.", "A tree."],
  ["<think>they ask of <think> tags</think>A tree.", "A tree."],
  ["<think>never done", ""],
  ["They cut `<think>` and `</think>`, and a <think> too.", "They cut `<think>` and `</think>`, and a <think> too."],
])("takes the reasoning out of %j", (answer, summary) => expect(withoutReasoning(answer)).toBe(summary))

it("fits a full buffer with long titles, and the answer, in a small context", () => {
  const children = Array.from({ length: 50 }, (_, n) => child(`start${n} ${"word ".repeat(500)}`, "Title ".repeat(50)))
  const { system, user } = summaryPrompt({ children, maxTokens: 5000 }, 2000)
  expect(Buffer.byteLength(system + user)).toBeLessThanOrEqual(8000)
  expect([user.includes("start49"), system.includes("333 words")]).toEqual([true, true])
})

it.effect("does not repeat what cannot succeed", () =>
  Effect.gen(function* () {
    const { text, times } = yield* summarise(refusal(new AiError.QuotaExhaustedError({})))
    expect(times).toEqual([0])
    expect(text).toContain("Quota exhausted")
  }),
)

const Filler = Schema.Tuple([
  Schema.Literals(["word ", "鷺", "🧵", "a🧵é", "</record>"]),
  Schema.Int.check(Schema.isBetween({ minimum: 0, maximum: 4000 })),
])

it.prop("keeps the prompt in its budget, with both ends of every child", [Schema.Array(Filler)], ([fillers]) => {
  const children = fillers.slice(0, 20).map(([unit, count], n) => child(`start${n} ${unit.repeat(count)} end${n}`))
  const { system, user } = summaryPrompt({ children, maxTokens: 5000 }, 2000)
  expect(Buffer.byteLength(system + user)).toBeLessThanOrEqual(8000)
  expect(user).not.toMatch(/\p{Surrogate}/u)
  expect(user.split("</record>")).toHaveLength(children.length + 1)
  for (const n of children.keys()) expect(user).toMatch(new RegExp(`start${n} [^]* end${n}\n`))
})

it("gives the room that short children leave to the long ones", () => {
  const { user } = summaryPrompt({ children: [child("short"), child("x".repeat(50_000))], maxTokens: 5000 }, 2000)
  expect(user.length).toBeGreaterThan(7000)
})
