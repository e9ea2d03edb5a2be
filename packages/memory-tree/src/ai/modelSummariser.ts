import * as LanguageModel from "effect/ai/LanguageModel"
import type { FinishReason } from "effect/ai/Response"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { decodeInput, Options } from "#core/input/decode"
import { Summariser, SummariserError, type SummaryRequest } from "../domain/Summariser.ts"
import {
  asSentence,
  failAndRetry,
  type FailedAttempt,
  failedWith,
  failForGood,
  retried,
  within,
} from "../models/attempts.ts"
import { clipBytes } from "../text/clip.ts"
import { withoutReasoning } from "./reasoning.ts"
import { summaryPrompt } from "./summaryPrompt.ts"

/** The model's name, and how long, how often and with how large a prompt to ask it. */
export interface ModelSummariserOptions {
  /** The model's name, which is stored with each summary and shown in errors. */
  readonly name: string
  /** For each attempt. The default is 2 minutes. */
  readonly timeout?: Duration.Input | undefined
  /** Further attempts after a time-out, an empty answer or a passing fault. The default is 2. Unless it is 0, a rate limit is waited out. */
  readonly retries?: number | undefined
  /** Long children lose their middles to fit in this, and the answer is asked to keep to a third of it. The default is 24,000. */
  readonly maxPromptTokens?: number | undefined
}

const ModelSummariserOptions = Options({
  name: Schema.String,
  timeout: Schema.optional(
    Schema.declare((value): value is Duration.Input => Option.isSome(Duration.fromInput(value as Duration.Input)), {
      expected: 'a duration, such as "2 minutes"',
    }),
  ),
  retries: Schema.optional(Schema.Number.check(Schema.isGreaterThanOrEqualTo(0))),
  maxPromptTokens: Schema.optional(Schema.Number.check(Schema.isGreaterThan(0))),
})

/** The endings that leave a part of an answer, which must not pass for a summary. The first two would only repeat. */
const unfinished: Partial<Record<FinishReason, Effect.Effect<never, FailedAttempt>>> = {
  length: failForGood(
    "its answer was cut off. If its context is small, ask for a smaller prompt (--max-prompt-tokens)",
  ),
  "content-filter": failForGood("its answer was refused, or stopped by a content filter"),
  "tool-calls": failAndRetry("it broke off its answer to call a tool"),
  pause: failAndRetry("it broke off its answer"),
  error: failAndRetry("the server broke off its answer"),
}

/**
 * Ollama drops the start of a prompt that is too long for its context, and answers as if it had read it all. The only sign
 * is the number of tokens that it says it read: its context or half of it, and at most a few more.
 */
const looksCut = (tokensRead: number): boolean => tokensRead > 1000 && (tokensRead + 1) % 1024 <= 5

const makeSummariser = Effect.fnUntraced(function* (options: ModelSummariserOptions) {
  const { name, timeout = "2 minutes", retries, maxPromptTokens = 24_000 } = options
  const model = yield* LanguageModel.LanguageModel

  const ask = (request: SummaryRequest, promptTokens: number) => {
    const { system, user } = summaryPrompt(request, promptTokens)
    const prompt = [
      { role: "system", content: system },
      { role: "user", content: user },
    ] as const
    return model.generateText({ prompt }).pipe(Effect.catch(failedWith), within(timeout))
  }

  const attempt = Effect.fnUntraced(function* (request: SummaryRequest) {
    const first = yield* ask(request, maxPromptTokens)
    const read = first.usage.inputTokens.total ?? 0
    // Half of that, since our count of tokens is rough and the answer needs room too.
    const { text, finishReason } = looksCut(read) ? yield* ask(request, Math.min(maxPromptTokens, read / 2)) : first
    yield* unfinished[finishReason] ?? Effect.void
    const summary = clipBytes(withoutReasoning(text), request.maxTokens * 4)
    return summary === "" ? yield* failAndRetry("its answer was empty") : summary
  })

  const summarise = (request: SummaryRequest): Effect.Effect<string, SummariserError> =>
    attempt(request).pipe(
      retried(retries),
      Effect.mapError(
        ({ message, cause }) =>
          new SummariserError({
            message: `${name} wrote no summary: ${asSentence(message)} Nothing is lost; seal again once it answers.`,
            cause,
          }),
      ),
      Effect.withSpan("Summariser.summarise"),
    )

  return { name: `model:${name}`, summarise }
})

/** Has summaries written by the `LanguageModel`. Provide it to the `MemoryTree`'s Layer, or to one `seal`. */
export const layerModelSummariser = (
  options: ModelSummariserOptions,
): Layer.Layer<never, SummariserError, LanguageModel.LanguageModel> =>
  Layer.effect(
    Summariser,
    decodeInput("layerModelSummariser", ModelSummariserOptions, options).pipe(
      Effect.mapError((reason) => new SummariserError({ reason, message: reason.detail })),
      Effect.flatMap(makeSummariser),
    ),
  )
