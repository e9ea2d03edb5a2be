// The options of a run, as they are given and as the loop has them.
import type { AiError } from "effect/ai/AiError"
import type * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { Options } from "#core/input/decode"
import { decodeRequest } from "#git-layer/repo/InvalidRequest"
import type { AnswerForm } from "./answerForm.ts"
import { describeTools, type ToolError, type Tools, type ToolServices, toolsOf } from "./tools.ts"

/** The tools and the limits of a run. Sub-agents that it starts get the same. */
export interface RunOptions<T extends Record<string, Tool.Any> = {}> {
  readonly toolkit?: Toolkit.Toolkit<T> | Toolkit.WithHandler<T> | undefined
  /** How many times this run may call the model for one agent. The default is 50. */
  readonly maxSteps?: number | undefined
  /** How many calls of one step run at once. The default is all of them. */
  readonly concurrency?: number | "unbounded" | undefined
  /** When to call the model again, after an error that allows it. The default backs off, up to eight times. */
  readonly retry?: Schedule.Schedule<unknown, AiError> | undefined
  /** What the agent and all below it may spend in their lives, input and output together. */
  readonly budget?: { readonly tokens: number } | undefined
  /** The size of a prompt, in tokens, past which the model sums up the older dialog. The default is never. */
  readonly compactAt?: number | undefined
}

export interface Settings<E = unknown, R = unknown> {
  readonly tools: Tools<E, R>
  /** The tools in words, as each request carries them. */
  readonly toolText: string
  readonly maxSteps: number
  readonly concurrency: number | "unbounded"
  readonly retry: Schedule.Schedule<unknown, AiError>
  readonly compactAt: number
  /** These two are for the agent that the run was given, and not for its children. */
  readonly budget?: number | undefined
  readonly answerForm?: AnswerForm | undefined
}

const DEFAULT_MAX_STEPS = 50

const delayAskedBy = (error: AiError): Duration.Duration => error.retryAfter ?? Duration.zero

/** From half a second to a minute, and never sooner than the provider asks. A run that it would stall ends instead. */
const DEFAULT_RETRY: Schedule.Schedule<unknown, AiError> = Schedule.exponential("500 millis").pipe(
  Schedule.setInputType<AiError>(),
  Schedule.jittered,
  Schedule.modifyDelay(({ duration, input }) => Effect.succeed(Duration.max(duration, delayAskedBy(input)))),
  Schedule.while(
    ({ attempt, duration }) => attempt <= 8 && Duration.isLessThanOrEqualTo(duration, Duration.minutes(10)),
  ),
)

const isToolkit = (value: unknown): value is object =>
  Effect.isEffect(value) || (Predicate.hasProperty(value, "handle") && Predicate.isFunction(value.handle))

const count = Schema.Number.check(Schema.isGreaterThanOrEqualTo(0))

const RunInput = Options({
  toolkit: Schema.optional(Schema.declare(isToolkit, { expected: "a toolkit, from Toolkit.make" })),
  maxSteps: Schema.optional(count),
  concurrency: Schema.optional(Schema.Union([Schema.Int.check(Schema.isGreaterThan(0)), Schema.Literal("unbounded")])),
  retry: Schema.optional(Schema.declare(Schedule.isSchedule, { expected: "a Schedule" })),
  budget: Schema.optional(Schema.Struct({ tokens: count })),
  compactAt: Schema.optional(Schema.Number.check(Schema.isGreaterThan(0))),
})

export const settingsOf = Effect.fnUntraced(function* <T extends Record<string, Tool.Any>>(
  method: string,
  options: RunOptions<T> | undefined,
) {
  const given = yield* decodeRequest(method, RunInput, options)
  const { maxSteps = DEFAULT_MAX_STEPS, concurrency = "unbounded", compactAt = Infinity, budget } = given
  const toolkit = options?.toolkit ?? undefined
  const tools: Tools<ToolError<T>, ToolServices<T>> = toolkit === undefined
    ? toolsOf(yield* Toolkit.empty)
    : toolsOf("handle" in toolkit ? toolkit : yield* toolkit)
  const toolText = describeTools(tools.definitions)
  const retry = options?.retry ?? DEFAULT_RETRY
  return { tools, toolText, maxSteps, concurrency, retry, compactAt, budget: budget?.tokens }
})
