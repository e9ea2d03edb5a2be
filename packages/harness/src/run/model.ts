// One call of the model, for a step or for a summary: tried again if it may be, and counted.
import type { AiError } from "effect/ai/AiError"
import * as LanguageModel from "effect/ai/LanguageModel"
import type * as Prompt from "effect/ai/Prompt"
import type * as Response from "effect/ai/Response"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { type Block, entryFromResponse, type Usage } from "forkleaf/core"
import { readUsage } from "#core/context/usage"
import { isJsonObject } from "#core/input/json"
import { RunStopped } from "../RunStopped.ts"
import { textIn } from "../transcript.ts"
import { emit, Listeners, spend } from "./family.ts"
import type { Settings } from "./options.ts"
import { wholeResponse } from "./streamed.ts"
import { tokensIn } from "./tokens.ts"
import type { Definitions } from "./tools.ts"

export interface Question {
  readonly agent: string
  readonly prompt: Prompt.Prompt
  /** Its size in tokens, in case the provider does not say. */
  readonly estimate: number
  /** A summary has no tools, and nobody listens to its text. */
  readonly toolkit?: Definitions | undefined
}

export interface Output {
  readonly model: string
  readonly content: ReadonlyArray<Block>
  readonly finishReason: Response.FinishReason
  readonly usage: Usage
  /** As the entry keeps it. */
  readonly reported: Schema.JsonObject
}

/** A call that is wrong is the model's to correct, so it is recorded, and checked only when it is run. */
const UNCHECKED = { disableToolCallResolution: true, toolCallValidation: "deferred" } as const

const tell = (agent: string, part: Response.AnyPart): Effect.Effect<void> => {
  if (part.type !== "text-delta" && part.type !== "reasoning-delta") return Effect.void
  return emit({ _tag: part.type === "text-delta" ? "Text" : "Reasoning", agent, text: part.delta })
}

const generate = Effect.fnUntraced(function* ({
  agent,
  prompt,
  toolkit,
}: Question): Effect.fn.Return<ReadonlyArray<Response.AnyPart>, AiError, LanguageModel.LanguageModel> {
  if (toolkit === undefined) return (yield* LanguageModel.generateText({ prompt, ...UNCHECKED })).content
  const options = { prompt, toolkit, ...UNCHECKED }
  if ((yield* Listeners).length === 0) return (yield* LanguageModel.generateText(options)).content
  return yield* wholeResponse(Stream.tap(LanguageModel.streamText(options), (part) => tell(agent, part)))
})

/** A provider that reports no usage must not make a budget endless, so the estimate takes its place. */
const outputOf = (parts: ReadonlyArray<Response.AnyPart>, estimate: number): Output => {
  const { model, content, usage } = entryFromResponse(parts)
  const given = isJsonObject(usage) ? usage : {}
  const guess = { input_total_tokens: estimate, output_tokens: tokensIn(JSON.stringify(content)), estimated: true }
  const reported = readUsage(given).totalTokens > 0 ? given : { ...given, ...guess }
  const finishReason = parts.find((part) => part.type === "finish")?.reason ?? "unknown"
  return { model, content, finishReason, usage: readUsage(reported), reported }
}

const UNFINISHED: ReadonlyArray<Response.FinishReason> = ["length", "content-filter", "error"]

export const unfinished = (agent: string, { finishReason, content }: Output): RunStopped =>
  new RunStopped({ agent, reason: { _tag: "OutputUnfinished", finishReason, text: textIn(content) } })

/** Once the model has finished, no interruption comes between its output and `record`. */
export const askModel = Effect.fnUntraced(function* <A, E, R>(
  question: Question,
  { retry }: Pick<Settings, "retry">,
  record: (output: Output) => Effect.Effect<A, E, R>,
) {
  const { agent, estimate } = question
  const schedule = retry.pipe(
    Schedule.while(({ input }) => input.isRetryable),
    Schedule.tap(({ attempt, duration: delay, input: error }) => emit({ _tag: "Retry", agent, attempt, delay, error })),
  )
  const { output, recorded } = yield* Effect.uninterruptibleMask(
    Effect.fnUntraced(function* (restore) {
      const output = outputOf(yield* restore(Effect.retry(generate(question), schedule)), estimate)
      yield* spend(agent, output.usage)
      const isFinished = !UNFINISHED.includes(output.finishReason)
      const recording: Effect.Effect<A, E | RunStopped, R> = isFinished ? record(output) : unfinished(agent, output)
      return { output, recorded: yield* Effect.exit(recording) }
    }),
  )
  yield* emit({ _tag: "Usage", agent, usage: output.usage, isEstimate: output.reported.estimated === true })
  return yield* recorded
})
