import type * as Prompt from "effect/ai/Prompt"
import type * as Response from "effect/ai/Response"
import * as Predicate from "effect/Predicate"
import type * as Schema from "effect/Schema"
import type { Block } from "../context/Block.ts"
import { percentEncode } from "../context/percent.ts"
import { block, callBlock, fileBlock, reasoningBlock } from "./blocks.ts"
import { defined, objectAt, stringAt, toJson } from "./values.ts"

/** How a tool's call ended. Effect AI's tool-result parts are such, and so is a toolkit's result with an `id` added. */
export interface ToolOutcome {
  /** The id of the call. */
  readonly id: string
  readonly name?: string | undefined
  /** Any value. A file part, or a list of text and file parts, is shown to the model as such. */
  readonly result: unknown
  readonly isFailure?: boolean | undefined
  /** Stored in place of `result`, if given. */
  readonly encodedResult?: unknown
  /** What the model is shown in place of the result. */
  readonly modelOutput?: ReadonlyArray<Prompt.ToolModelOutputPart> | undefined
  /** A report of progress, which is not stored. */
  readonly preliminary?: boolean | undefined
  readonly metadata?: unknown
  readonly options?: unknown
}

const isFilePart = (part: unknown): part is Prompt.FilePart =>
  Predicate.isObject(part) &&
  part.type === "file" &&
  typeof part.mediaType === "string" &&
  (typeof part.data === "string" || part.data instanceof Uint8Array || Predicate.hasProperty(part.data, "href"))

const isOutputPart = (part: unknown): part is Prompt.ToolModelOutputPart =>
  isFilePart(part) || (Predicate.isObject(part) && part.type === "text" && typeof part.text === "string")

const outputBlock = (part: Prompt.ToolModelOutputPart): Block => {
  const attached = { effect: toJson(part.options) }
  if (part.type === "text") return block("text", { text: part.text }, attached)
  return fileBlock(
    { mediaType: part.mediaType, data: stringAt(toJson(part.data)) ?? "", name: part.fileName },
    attached,
  )
}

const contentOf = ({ result, encodedResult = result, modelOutput }: ToolOutcome) => {
  if (modelOutput !== undefined) return { content: modelOutput.map(outputBlock), result: toJson(encodedResult) }
  const parts: ReadonlyArray<unknown> = Array.isArray(result) ? result : [result]
  if (parts.some(isFilePart) && parts.every(isOutputPart)) return { content: parts.map(outputBlock) }
  return { content: toJson(encodedResult) }
}

const resultBlock = (type: string, outcome: ToolOutcome, more: Schema.JsonObject = {}): ReadonlyArray<Block> => {
  if (outcome.preliminary === true) return []
  const fields = { tool_use_id: outcome.id, ...contentOf(outcome), is_error: outcome.isFailure === true, ...more }
  return [block(type, fields, { effect: toJson(outcome.metadata ?? outcome.options) })]
}

const blocksOf = (part: Response.AnyPart): ReadonlyArray<Block> => {
  const attached = { effect: toJson(part.metadata) }
  switch (part.type) {
    case "text":
      return [block("text", { text: part.text }, attached)]
    case "reasoning":
      return [reasoningBlock(part.text, attached)]
    case "file":
      return [fileBlock({ mediaType: part.mediaType, data: stringAt(toJson(part.data)) ?? "" }, attached)]
    case "tool-call":
      return [callBlock({ id: part.id, name: part.name, input: toJson(part.params) }, part.providerExecuted, attached)]
    case "tool-result":
      return part.providerExecuted
        ? resultBlock("server_tool_result", part, { name: part.name, provider_executed: true })
        : resultBlock("tool_result", part, { resolved: true })
    case "tool-approval-request":
      return [block("tool_approval_request", { id: part.approvalId, tool_use_id: part.toolCallId }, attached)]
    case "source": {
      const where =
        part.sourceType === "url" ? { url: String(part.url) } : { media_type: part.mediaType, file_name: part.fileName }
      return [block("source", { id: part.id, title: part.title, ...where }, attached)]
    }
    case "finish": {
      // A refusal is all that the model said, and Chat Completions gives it no part of its own.
      const text = stringAt(attached.effect, "openai-compat", "refusal")
      return text === undefined ? [] : [block("text", { text })]
    }
    default:
      return []
  }
}

/** Under the names that litany uses. The HTTP headers are left out: they may hold cookies. */
const usageOf = ({ usage: { inputTokens, outputTokens }, reason, metadata }: Response.FinishPart): Schema.Json =>
  defined({
    input_tokens: inputTokens.uncached ?? inputTokens.total,
    input_total_tokens: inputTokens.total,
    cache_read_tokens: inputTokens.cacheRead,
    cache_write_tokens: inputTokens.cacheWrite,
    output_tokens: outputTokens.total,
    reasoning_tokens: outputTokens.reasoning,
    finish_reason: reason,
    metadata: objectAt(toJson(metadata)),
  })

/** A model's name becomes part of a file's name. */
const isUsableName = (model: string): boolean => model !== "" && model !== "tool" && percentEncode(model).length <= 200

/**
 * The entry to append for a response of `LanguageModel.generateText`, or for its `content`. It has the reasoning,
 * signatures, files and provider options. `model` is the name that the response gives, else "model".
 */
export const entryFromResponse = (
  response: ReadonlyArray<Response.AnyPart> | { readonly content: ReadonlyArray<Response.AnyPart> },
): {
  readonly kind: "model"
  readonly model: string
  readonly content: ReadonlyArray<Block>
  readonly usage?: Schema.Json
} => {
  const parts = "content" in response ? response.content : response
  const model = parts.find((part) => part.type === "response-metadata")?.modelId ?? ""
  const finish = parts.find((part) => part.type === "finish")
  return {
    kind: "model",
    model: isUsableName(model) ? model : "model",
    content: parts.flatMap(blocksOf),
    ...(finish && { usage: usageOf(finish) }),
  }
}

/** The entry to append for the results of tools, with any images and files that they hold. */
export const entryFromToolResults = (
  results: ReadonlyArray<ToolOutcome>,
): { readonly kind: "tool"; readonly content: ReadonlyArray<Block> } => ({
  kind: "tool",
  content: results.flatMap((outcome) => resultBlock("tool_result", outcome)),
})
