// How long to wait for a model, and when to ask it again. Summaries and vectors follow the same rules.
import type { AiError } from "effect/ai/AiError"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Headers from "effect/http/Headers"
import * as Result from "effect/Result"
import * as Schedule from "effect/Schedule"
import { whyOf } from "./Model.ts"

export interface FailedAttempt {
  readonly message: string
  /** A `fault` may pass at once, and a `limit` passes when its minute is over. */
  readonly kind: "final" | "fault" | "limit"
  readonly retryAfter?: Duration.Duration | undefined
  readonly cause?: AiError
}

/** Says when an attempt is made again. */
export type RetryPolicy = <A>(attempt: Effect.Effect<A, FailedAttempt>) => Effect.Effect<A, FailedAttempt>

export const failAndRetry = (message: string): Effect.Effect<never, FailedAttempt> =>
  Effect.fail({ message, kind: "fault" })

export const failForGood = (message: string): Effect.Effect<never, FailedAttempt> =>
  Effect.fail({ message, kind: "final" })

const httpOf = ({ reason }: AiError) => ("http" in reason ? reason.http : undefined)

/** Effect AI reads `Retry-After` only from a rate limit, but a busy server sends it too. Gemini has it in the body. */
const waitAskedBy = (error: AiError, now: number): Duration.Duration | undefined => {
  const { response, body = "" } = httpOf(error) ?? {}
  const seconds = /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]
  if (seconds !== undefined) return Duration.seconds(Number(seconds))
  const header = response?.headers["retry-after"]
  const asked = typeof header === "string" ? Result.getOrUndefined(Headers.parseRetryAfter(header)) : undefined
  return error.retryAfter ?? (asked && Headers.retryAfterDelay(asked, now))
}

/** Gemini calls every limit a quota, and so then does Effect AI. One is spent only if it is of money, or of a whole day. */
const withoutWait = (error: AiError): FailedAttempt => {
  const { reason } = error
  const { response, body = "" } = httpOf(error) ?? {}
  const isLimit = reason._tag === "RateLimitError" || response?.status === 429
  if (isLimit && !/insufficient_quota|"quotaId":\s*"[^"]*PerDay/.test(body)) {
    return { kind: "limit", message: `it is over its rate limit. ${body}` }
  }
  const message = reason._tag === "NetworkError" ? `asking ${reason.url} failed (${whyOf(reason)})` : reason.message
  return { kind: error.isRetryable && !isLimit ? "fault" : "final", message }
}

export const failedWith = (cause: AiError): Effect.Effect<never, FailedAttempt> =>
  Effect.flatMap(Clock.currentTimeMillis, (now) =>
    Effect.fail({ ...withoutWait(cause), retryAfter: waitAskedBy(cause, now), cause }),
  )

export const within =
  (timeout: Duration.Input) =>
  <A>(attempt: Effect.Effect<A, FailedAttempt>): Effect.Effect<A, FailedAttempt> =>
    Effect.timeoutOrElse(attempt, {
      duration: timeout,
      orElse: () => failAndRetry(`no answer came within ${Duration.format(Duration.fromInputUnsafe(timeout))}`),
    })

const MINUTE = Duration.minutes(1)

const backOff = Schedule.setInputType<FailedAttempt>()(Schedule.exponential("500 millis"))

/** Waits as long as the provider asks, up to a minute. */
const afterFault = Schedule.modifyDelay(backOff, ({ input, duration }) =>
  Effect.succeed(Duration.min(input.retryAfter ?? duration, MINUTE)),
)

/** The same, until the minute is over. A wait that is asked for may be rounded down to nothing, so it only lengthens ours. */
const afterLimit = backOff.pipe(
  Schedule.modifyDelay(({ input, duration }) =>
    Effect.succeed(Duration.min(Duration.max(input.retryAfter ?? duration, duration), MINUTE)),
  ),
  Schedule.while(({ elapsed }) => elapsed < 62_000),
)

export const waitingOutLimits: RetryPolicy = (attempt) =>
  Effect.retry(attempt, { schedule: afterLimit, while: ({ kind }) => kind === "limit" })

/** Waits out rate limits, and tries so many `times` more after a fault. With none, there is only the one attempt. */
export const retried =
  (times = 2): RetryPolicy =>
  (attempt) =>
    times === 0
      ? attempt
      : Effect.retry(waitingOutLimits(attempt), { schedule: afterFault, times, while: ({ kind }) => kind === "fault" })

export const asSentence = (message: string): string => message.replace(/\s+/g, " ").replace(/\.? ?$/, ".")
