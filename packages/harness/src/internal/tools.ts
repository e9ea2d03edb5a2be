// Runs the calls that a model made, and records each result as soon as it is there.
import * as AiError from "effect/ai/AiError"
import type * as Prompt from "effect/ai/Prompt"
import * as Tool from "effect/ai/Tool"
import type * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { entryFromToolResults, type ToolUseBlock } from "forkleaf/core"
import { Agents } from "forkleaf/git-layer"
import { CurrentAgent } from "../CurrentAgent.ts"
import { DelegationError } from "../DelegationError.ts"
import type { OpenCall } from "./transcript.ts"

/** The loop is written once for all toolkits. `Harness` states the errors and services that a given one adds. */
type AnyTool = Tool.Tool<
  string,
  {
    readonly parameters: Schema.Codec<unknown>
    readonly success: Schema.Codec<unknown>
    readonly failure: Schema.Codec<Error>
    readonly failureMode: "error"
  },
  CurrentAgent
>

export type Tools = Toolkit.WithHandler<Record<string, AnyTool>>

/** Whether a call is not ours to run: its tool is executed by the client, or needs someone's approval. */
export const isLeftToCaller = Effect.fnUntraced(function* (
  { tools }: Tools,
  { id, name, input }: ToolUseBlock,
  prompt: () => Prompt.Prompt,
) {
  const tool = Object.hasOwn(tools, name) ? tools[name] : undefined
  if (tool === undefined) return false
  const { needsApproval = false, parametersSchema } = tool
  if (Tool.isClientExecuted<Tool.Any>(tool)) return true
  if (typeof needsApproval === "boolean") return needsApproval
  // A call with wrong parameters never reaches its handler: the model is told what is wrong.
  const params = yield* Effect.option(Schema.decodeUnknownEffect(Schema.toCodecJson(parametersSchema))(input))
  if (Option.isNone(params)) return false
  const verdict = needsApproval(params.value, { toolCallId: id, messages: prompt().content })
  return Effect.isEffect(verdict) ? yield* verdict : verdict
})

const MODEL_MISTAKES: ReadonlyArray<AiError.AiErrorReason["_tag"]> = [
  "ToolNotFoundError",
  "ToolParameterValidationError",
]

/** These failures become the call's result, so that the model can try another way. Any other ends the run. */
const isForTheModel = (error: Error): boolean =>
  error instanceof DelegationError || (AiError.isAiError(error) && MODEL_MISTAKES.includes(error.reason._tag))

const resultOf = ({ handle }: Tools, { id, name, input }: ToolUseBlock) =>
  Stream.unwrap(handle(name, input, id)).pipe(
    Stream.runLast,
    Effect.map(Option.getOrThrow),
    Effect.map(({ encodedResult, isFailure, modelOutput }) => ({ result: encodedResult, isFailure, modelOutput })),
    Effect.catchIf(isForTheModel, ({ message }) => Effect.succeed({ result: message, isFailure: true })),
    Effect.map((outcome) => ({ id, name, ...outcome })),
  )

/** What the calls of one step share. */
export interface Step {
  readonly agent: Omit<CurrentAgent["Service"], "callKey">
  readonly toolkit: Tools
  readonly concurrency: number | "unbounded"
}

const answerCall = Effect.fn("Harness.tool")(function* ({ block, key }: OpenCall, { agent, toolkit }: Step) {
  const result = yield* Effect.provideService(resultOf(toolkit, block), CurrentAgent, { ...agent, callKey: key })
  // One commit holds both what the tool wrote and its result, so a crash cannot keep only one of them.
  yield* Agents.use((agents) => agents.append(agent.id, entryFromToolResults([result]), { all: true }))
})

/** A call that fails stays open. The others still finish, since stopping them would leave their work half done. */
export const answerCalls = Effect.fnUntraced(function* (calls: ReadonlyArray<OpenCall>, step: Step) {
  const exits = yield* Effect.forEach(calls, (call) => Effect.exit(answerCall(call, step)), step)
  yield* Exit.asVoidAll(exits)
})
