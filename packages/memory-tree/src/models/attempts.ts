// How long to wait for a model, and when to ask it again. Summaries and vectors follow the same rules.
import type { AiError } from "effect/ai/AiError"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Headers from "effect/http/Headers"
import * as Result from "effect/Result"
import * as Schedule from "effect/Schedule"

export interface FailedAttempt extends Pick<AiError, "message" | "isRetryable" | "retryAfter"> {
  readonly cause?: AiError
}

export const failAndRetry = (message: string): Effect.Effect<never, FailedAttempt> =>
  Effect.fail({ message, isRetryable: true, retryAfter: undefined })

export const failForGood = (message: string): Effect.Effect<never, FailedAttempt> =>
  Effect.fail({ message, isRetryable: false, retryAfter: undefined })

/** Effect AI reads `Retry-After` only from a rate limit, but a server that is overloaded or starting sends it too. */
const waitAskedBy = ({ reason, retryAfter }: AiError, now: number): Duration.Duration | undefined => {
  const header = "http" in reason ? reason.http?.response?.headers["retry-after"] : undefined
  const asked = typeof header === "string" ? Result.getOrUndefined(Headers.parseRetryAfter(header)) : undefined
  return retryAfter ?? (asked && Headers.retryAfterDelay(asked, now))
}

export const failedWith = (cause: AiError): Effect.Effect<never, FailedAttempt> =>
  Effect.flatMap(Clock.currentTimeMillis, (now) => {
    const { reason, isRetryable } = cause
    return Effect.fail({ message: reason.message, isRetryable, retryAfter: waitAskedBy(cause, now), cause })
  })

export const within =
  (timeout: Duration.Input) =>
  <A>(attempt: Effect.Effect<A, FailedAttempt>): Effect.Effect<A, FailedAttempt> =>
    Effect.timeoutOrElse(attempt, {
      duration: timeout,
      orElse: () => failAndRetry(`no answer came within ${Duration.format(Duration.fromInputUnsafe(timeout))}`),
    })

/** Waits as long as the provider asks, up to a minute. */
const backOff = Schedule.exponential("500 millis").pipe(
  Schedule.setInputType<FailedAttempt>(),
  Schedule.modifyDelay(({ input, duration }) =>
    Effect.succeed(Duration.min(input.retryAfter ?? duration, Duration.minutes(1))),
  ),
)

export const retried =
  (times = 2) =>
  <A>(attempt: Effect.Effect<A, FailedAttempt>): Effect.Effect<A, FailedAttempt> =>
    Effect.retry(attempt, { schedule: backOff, times, while: ({ isRetryable }) => isRetryable })

export const asSentence = (message: string): string => message.replace(/\s+/g, " ").replace(/\.? ?$/, ".")
