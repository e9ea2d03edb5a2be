// A toolkit as the loop sees it: what the model is told of, who runs a call and when, and how it ends.
import * as AiError from "effect/ai/AiError"
import type * as Prompt from "effect/ai/Prompt"
import * as Tool from "effect/ai/Tool"
import type * as Toolkit from "effect/ai/Toolkit"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import type { ToolOutcome, ToolUseBlock } from "forkleaf/core"
import { CurrentAgent } from "../CurrentAgent.ts"
import { DelegationError } from "../DelegationError.ts"
import type { OpenCall } from "../transcript.ts"

/** A tool whose name and parameters are known only at run time, as they are to a model. */
type AnyTool = Tool.Tool<
  string,
  {
    readonly parameters: Schema.Codec<unknown>
    readonly success: Schema.Codec<unknown>
    readonly failure: Schema.Never
    readonly failureMode: "error"
  }
>

export type Definitions = Toolkit.WithHandler<Record<string, AnyTool>>

/** `E` and `R` are what its handlers can fail with, and what they need. */
export interface Tools<E, R> {
  readonly definitions: Definitions
  readonly run: (call: ToolUseBlock, agent: CurrentAgent["Service"]) => Effect.Effect<ToolOutcome, E, R>
}

/** A `DelegationError` is told to the model, and so never ends a run. */
export type ToolError<T extends Record<string, Tool.Any>> =
  | AiError.AiError
  | Exclude<Tool.HandlerError<T[keyof T]>, DelegationError>

export type ToolServices<T extends Record<string, Tool.Any>> = Exclude<Tool.HandlerServices<T[keyof T]>, CurrentAgent>

const MODEL_MISTAKES: ReadonlyArray<AiError.AiErrorReason["_tag"]> = [
  "ToolNotFoundError",
  "ToolParameterValidationError",
]

const isMistake = (error: unknown): error is AiError.AiError =>
  AiError.isAiError(error) && MODEL_MISTAKES.includes(error.reason._tag)

const isDelegationError = Schema.is(DelegationError)

const failed = ({ message }: Error) => Effect.succeed({ result: message, isFailure: true })

export const toolsOf = <T extends Record<string, Tool.Any>>(
  toolkit: Toolkit.WithHandler<T>,
): Tools<ToolError<T>, ToolServices<T>> => ({
  // Only the names and schemas are used. The model's calls are never run through this.
  definitions: toolkit as unknown as Definitions,
  run: ({ id, name, input }, agent) =>
    Stream.unwrap(toolkit.handle<keyof T>(name, input, id)).pipe(
      Stream.runLast,
      Effect.map(Option.getOrThrow),
      Effect.map(({ encodedResult, isFailure, modelOutput }) => ({ result: encodedResult, isFailure, modelOutput })),
      // These failures become the call's result, so that the model can try another way.
      Effect.catch((error) => (isMistake(error) ? failed(error) : Effect.fail(error))),
      Effect.catchIf(isDelegationError, failed),
      Effect.map((outcome) => ({ id, name, ...outcome })),
      Effect.provideService(CurrentAgent, agent),
    ),
})

/** What a provider is told of the tools. A schema that has no JSON form is the provider's to refuse. */
export const describeTools = ({ tools }: Definitions): string =>
  JSON.stringify(
    Object.values(tools).map((tool) => [
      tool.name,
      Tool.getDescription(tool),
      Result.getOrNull(Result.try(() => Tool.getJsonSchema(tool))),
    ]),
  )

/** Marks a tool that hands the agent's files to a child, and so must see what the step's other calls write. */
export const RunsLast = Context.Reference<boolean>("forkleaf/harness/RunsLast", { defaultValue: () => false })

const needsApproval = Effect.fnUntraced(function* (tool: AnyTool, call: ToolUseBlock, prompt: () => Prompt.Prompt) {
  const { needsApproval: rule = false, parametersSchema } = tool
  if (typeof rule === "boolean") return rule
  // A call with wrong parameters never reaches its handler: the model is told what is wrong.
  const params = yield* Effect.option(Schema.decodeUnknownEffect(Schema.toCodecJson(parametersSchema))(call.input))
  if (Option.isNone(params)) return false
  const verdict = rule(params.value, { toolCallId: call.id, messages: prompt().content })
  return Effect.isEffect(verdict) ? yield* verdict : verdict
})

/** When in its step a call is run. One that is `left` is the caller's to answer. */
export type Turn = "first" | "approved" | "last" | "left"

export const turnOf = Effect.fnUntraced(function* (
  { tools }: Definitions,
  { block, approval }: OpenCall,
  prompt: () => Prompt.Prompt,
): Effect.fn.Return<Turn> {
  const tool = Object.hasOwn(tools, block.name) ? tools[block.name] : undefined
  if (tool === undefined) return "first"
  if (Tool.isClientExecuted<Tool.Any>(tool)) return "left"
  if (approval !== undefined) return "approved"
  if (yield* needsApproval(tool, block, prompt)) return "left"
  return Context.get(tool.annotations, RunsLast) ? "last" : "first"
})
