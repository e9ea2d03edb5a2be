import * as AiError from "effect/ai/AiError"
import * as LanguageModel from "effect/ai/LanguageModel"
import type * as Prompt from "effect/ai/Prompt"
import type * as Response from "effect/ai/Response"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Predicate from "effect/Predicate"
import type * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { COMPACTOR_SOUL } from "./run/compactionPlan.ts"

/** A prompt, with the parts that a script usually goes by. */
export interface ScriptedRequest {
  readonly prompt: Prompt.Prompt
  /** The text of the first user message, which is an agent's goal. */
  readonly goal: string
  /** The text of the last user message. */
  readonly message: string
  /** The results of the calls that were made since that message, oldest first. */
  readonly results: ReadonlyArray<unknown>
  /** How many times the model has spoken in this prompt. */
  readonly step: number
  /** The names of the tools that it may call. */
  readonly tools: ReadonlyArray<string>
  /** Whether `compactAt` asks for a summary. `message` then holds the dialog. */
  readonly isCompaction: boolean
}

type Item =
  | string
  | { readonly call: string; readonly params: Schema.Json }
  | { readonly usage: { readonly inputTokens: number; readonly outputTokens: number } }
  | Response.PartEncoded

/** An answer, an error, or a list of texts, `{ call, params }`, `{ usage: { inputTokens, outputTokens } }` and other parts. */
export type ScriptedReply = string | ReadonlyArray<Item> | AiError.AiError

/** The replies of one agent's steps in order, or a function of each request. Either gives the same after a restart. */
export type ModelScript = ReadonlyArray<ScriptedReply> | ((request: ScriptedRequest) => ScriptedReply | undefined)

const textOf = (message: Prompt.Message | undefined): string =>
  message?.role === "user"
    ? message.content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")
    : ""

/** A tool's images follow its result in a user message, which nobody said. */
const isSaid = (message: Prompt.Message): boolean =>
  message.role === "user" && message.content.every(({ type }) => type === "text")

const requestOf = ({ prompt, tools }: LanguageModel.ProviderOptions): ScriptedRequest => {
  const messages = prompt.content
  const lastSaid = messages.findLastIndex(isSaid)
  const answers = messages.slice(lastSaid + 1).flatMap((message) => (message.role === "tool" ? message.content : []))
  return {
    prompt,
    goal: textOf(messages.find(({ role }) => role === "user")),
    message: textOf(messages[lastSaid]),
    results: answers.flatMap((part) => (part.type === "tool-result" ? [part.result] : [])),
    step: messages.filter(({ role }) => role === "assistant").length,
    tools: tools.map(({ name }) => name),
    isCompaction: messages[0]?.role === "system" && messages[0].content.startsWith(COMPACTOR_SOUL),
  }
}

const partOf = (item: Item, id: string, reason: Response.FinishReason): Response.PartEncoded => {
  if (typeof item === "string") return { type: "text", text: item }
  if ("type" in item) return item
  if ("call" in item) return { type: "tool-call", id, name: item.call, params: item.params }
  const { inputTokens, outputTokens } = item.usage
  return {
    type: "finish",
    reason,
    usage: { inputTokens: { total: inputTokens }, outputTokens: { total: outputTokens } },
  }
}

const partsOf = (reply: string | ReadonlyArray<Item>, step: number): Array<Response.PartEncoded> => {
  const items = typeof reply === "string" ? [reply] : reply
  const reason = items.some((item) => Predicate.hasProperty(item, "call")) ? "tool-calls" : "stop"
  const parts = items.map((item, index) => partOf(item, `call_${step}_${index}`, reason))
  const finish = parts.find(({ type }) => type === "finish")
  return [
    { type: "response-metadata", modelId: "scripted" },
    ...parts.filter((part) => part !== finish),
    finish ?? { type: "finish", reason, usage: { inputTokens: {}, outputTokens: {} } },
  ]
}

/** A text comes word by word. */
const inPieces = (part: Response.PartEncoded, index: number): ReadonlyArray<Response.StreamPartEncoded> => {
  if (part.type !== "text" && part.type !== "reasoning") return [part]
  const { type, text, metadata = {} } = part
  const id = `${index}`
  const pieces = text.split(/(?<=\s)(?=\S)/).map((delta) => ({ type: `${type}-delta` as const, id, delta }))
  return [{ type: `${type}-start`, id }, ...pieces, { type: `${type}-end`, id, metadata }]
}

const noReplyTo = ({ step, goal }: ScriptedRequest): AiError.AiError =>
  AiError.make({
    module: "ScriptedModel",
    method: "generateText",
    reason: new AiError.InvalidRequestError({ description: `The script has no reply for step ${step} of "${goal}"` }),
  })

/** A `LanguageModel` for tests. It calls no provider. */
export class ScriptedModel extends Context.Service<
  ScriptedModel,
  { readonly requests: Effect.Effect<ReadonlyArray<ScriptedRequest>> }
>()("forkleaf/harness/ScriptedModel") {
  /** Provides `LanguageModel`, which replies from `script`, and this service, from which a test reads the requests. */
  static readonly layer = (script: ModelScript): Layer.Layer<LanguageModel.LanguageModel | ScriptedModel> =>
    Layer.effectContext(
      Effect.gen(function* () {
        const requests: Array<ScriptedRequest> = []
        const generateText = Effect.fnUntraced(function* (options: LanguageModel.ProviderOptions) {
          const request = requestOf(options)
          requests.push(request)
          const reply = (typeof script === "function" ? script(request) : script[request.step]) ?? noReplyTo(request)
          return AiError.isAiError(reply) ? yield* reply : partsOf(reply, request.step)
        })
        const streamText = (options: LanguageModel.ProviderOptions) =>
          Stream.fromIterableEffect(Effect.map(generateText(options), (parts) => parts.flatMap(inPieces)))
        return Context.make(LanguageModel.LanguageModel, yield* LanguageModel.make({ generateText, streamText })).pipe(
          Context.add(ScriptedModel, { requests: Effect.sync(() => [...requests]) }),
        )
      }),
    )
}
