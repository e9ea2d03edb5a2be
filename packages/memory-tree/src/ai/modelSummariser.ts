import type { AiError } from "effect/ai/AiError"
import * as LanguageModel from "effect/ai/LanguageModel"
import type { FinishReason } from "effect/ai/Response"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Headers from "effect/http/Headers"
import * as Layer from "effect/Layer"
import * as Result from "effect/Result"
import * as Schedule from "effect/Schedule"
import { clipBytes } from "../internal/text/clip.ts"
import { Summariser, SummariserError, type SummaryRequest } from "../Summariser.ts"
import { withoutReasoning } from "./reasoning.ts"
import { summaryPrompt } from "./summaryPrompt.ts"

export interface ModelSummariserOptions {
  /** The model's name, which is stored with each summary and shown in errors. */
  readonly name: string
  /** For each attempt. The default is 2 minutes. */
  readonly timeout?: Duration.Input | undefined
  /** Further attempts after a time-out, an empty answer or a passing fault. The default is 2. */
  readonly retries?: number | undefined
  /** Long children lose their middles to fit in this, and the answer is asked to keep to a third of it. The default is 24,000. */
  readonly maxPromptTokens?: number | undefined
}

interface FailedAttempt extends Pick<AiError, "message" | "isRetryable" | "retryAfter"> {
  readonly cause?: AiError
}

const passing = (message: string): Effect.Effect<never, FailedAttempt> =>
  Effect.fail({ message, isRetryable: true, retryAfter: undefined })

const lasting = (message: string): Effect.Effect<never, FailedAttempt> =>
  Effect.fail({ message, isRetryable: false, retryAfter: undefined })

/** Effect AI reads `Retry-After` only from a rate limit, but a server that is overloaded or starting sends it too. */
const waitAskedBy = ({ reason, retryAfter }: AiError, now: number): Duration.Duration | undefined => {
  const header = "http" in reason ? reason.http?.response?.headers["retry-after"] : undefined
  const asked = typeof header === "string" ? Result.getOrUndefined(Headers.parseRetryAfter(header)) : undefined
  return retryAfter ?? (asked && Headers.retryAfterDelay(asked, now))
}

const failedWith = (cause: AiError): Effect.Effect<never, FailedAttempt> =>
  Effect.flatMap(Clock.currentTimeMillis, (now) => {
    const { reason, isRetryable } = cause
    return Effect.fail({ message: reason.message, isRetryable, retryAfter: waitAskedBy(cause, now), cause })
  })

/** The endings that leave a part of an answer, which must not pass for a summary. The first two would only repeat. */
const unfinished: Partial<Record<FinishReason, Effect.Effect<never, FailedAttempt>>> = {
  length: lasting("its answer was cut off. If its context is small, ask for a smaller prompt (--max-prompt-tokens)"),
  "content-filter": lasting("its answer was refused, or stopped by a content filter"),
  "tool-calls": passing("it broke off its answer to call a tool"),
  pause: passing("it broke off its answer"),
  error: passing("the server broke off its answer"),
}

/** Waits as long as the provider asks, up to a minute. */
const backOff = Schedule.exponential("500 millis").pipe(
  Schedule.setInputType<FailedAttempt>(),
  Schedule.modifyDelay(({ input, duration }) =>
    Effect.succeed(Duration.min(input.retryAfter ?? duration, Duration.minutes(1))),
  ),
)

/** Has summaries written by the `LanguageModel`. Provide it to the `MemoryTree`'s Layer, or to one `seal`. */
export const layerModelSummariser = ({
  name,
  timeout = "2 minutes",
  retries = 2,
  maxPromptTokens = 24_000,
}: ModelSummariserOptions): Layer.Layer<never, never, LanguageModel.LanguageModel> =>
  Layer.effect(
    Summariser,
    Effect.gen(function* () {
      const model = yield* LanguageModel.LanguageModel

      const attempt = Effect.fnUntraced(function* (request: SummaryRequest) {
        const { system, user } = summaryPrompt(request, maxPromptTokens)
        const prompt = [
          { role: "system", content: system },
          { role: "user", content: user },
        ] as const
        const { text, finishReason } = yield* model.generateText({ prompt }).pipe(
          Effect.catch(failedWith),
          Effect.timeoutOrElse({
            duration: timeout,
            orElse: () => passing(`no answer came within ${Duration.format(Duration.fromInputUnsafe(timeout))}`),
          }),
        )
        yield* unfinished[finishReason] ?? Effect.void
        return clipBytes(withoutReasoning(text), request.maxTokens * 4) || (yield* passing("its answer was empty"))
      })

      const summarise = (request: SummaryRequest): Effect.Effect<string, SummariserError> =>
        attempt(request).pipe(
          Effect.retry({ schedule: backOff, times: retries, while: ({ isRetryable }) => isRetryable }),
          Effect.mapError(
            ({ message, cause }) =>
              new SummariserError({
                message: `${name} wrote no summary: ${message.replace(/\s+/g, " ").replace(/\.? ?$/, ".")} Nothing is lost; seal again once it answers.`,
                cause,
              }),
          ),
          Effect.withSpan("Summariser.summarise"),
        )

      return { name: `model:${name}`, summarise }
    }),
  )
