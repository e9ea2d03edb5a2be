import * as AiError from "effect/ai/AiError"
import * as LanguageModel from "effect/ai/LanguageModel"
import type * as Prompt from "effect/ai/Prompt"
import type * as Response from "effect/ai/Response"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"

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
}

/** An answer, or a list of texts, calls of tools, and any other parts of a response. */
export type ScriptedReply =
  | string
  | ReadonlyArray<string | { readonly call: string; readonly params: Schema.Json } | Response.PartEncoded>

/** The replies of one agent's steps in order, or a function of each request. Either gives the same after a restart. */
export type ModelScript = ReadonlyArray<ScriptedReply> | ((request: ScriptedRequest) => ScriptedReply | undefined)

const textOf = (message: Prompt.Message | undefined): string =>
  message?.role === "user"
    ? message.content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")
    : ""

/** A tool's images follow its result in a user message, which nobody said. */
const isSaid = (message: Prompt.Message): boolean =>
  message.role === "user" && message.content.every(({ type }) => type === "text")

const requestOf = (prompt: Prompt.Prompt): ScriptedRequest => {
  const messages = prompt.content
  const lastSaid = messages.findLastIndex(isSaid)
  const answers = messages.slice(lastSaid + 1).flatMap((message) => (message.role === "tool" ? message.content : []))
  return {
    prompt,
    goal: textOf(messages.find(({ role }) => role === "user")),
    message: textOf(messages[lastSaid]),
    results: answers.flatMap((part) => (part.type === "tool-result" ? [part.result] : [])),
    step: messages.filter(({ role }) => role === "assistant").length,
  }
}

const partsOf = (reply: ScriptedReply, step: number): Array<Response.PartEncoded> =>
  (typeof reply === "string" ? [reply] : reply).map((part, index) => {
    if (typeof part === "string") return { type: "text", text: part }
    return "call" in part
      ? { type: "tool-call", id: `call_${step}_${index}`, name: part.call, params: part.params }
      : part
  })

const failure = (description: string) =>
  AiError.make({
    module: "ScriptedModel",
    method: "generateText",
    reason: new AiError.InvalidRequestError({ description }),
  })

/** A `LanguageModel` for tests. It calls no provider, and does not stream. */
export class ScriptedModel extends Context.Service<
  ScriptedModel,
  { readonly requests: Effect.Effect<ReadonlyArray<ScriptedRequest>> }
>()("forkleaf/harness/ScriptedModel") {
  /** Provides `LanguageModel`, which replies from `script`, and this service, from which a test reads the requests. */
  static readonly layer = (script: ModelScript): Layer.Layer<LanguageModel.LanguageModel | ScriptedModel> =>
    Layer.effectContext(
      Effect.gen(function* () {
        const requests: Array<ScriptedRequest> = []
        const model = yield* LanguageModel.make({
          generateText: Effect.fnUntraced(function* ({ prompt }) {
            const request = requestOf(prompt)
            requests.push(request)
            const reply = typeof script === "function" ? script(request) : script[request.step]
            if (reply === undefined)
              return yield* failure(`The script has no reply for step ${request.step} of "${request.goal}"`)
            return [{ type: "response-metadata", modelId: "scripted" }, ...partsOf(reply, request.step)]
          }),
          streamText: () => Stream.fail(failure("A scripted model does not stream")),
        })
        return Context.make(LanguageModel.LanguageModel, model).pipe(
          Context.add(ScriptedModel, { requests: Effect.sync(() => [...requests]) }),
        )
      }),
    )
}
