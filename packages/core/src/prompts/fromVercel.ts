import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Block } from "../context/Block.ts"
import { block, callBlock, fileBlock, reasoningBlock } from "./blocks.ts"
import { defined } from "./values.ts"

const part = <const Type extends string, Fields extends Schema.Struct.Fields>(
  types: ReadonlyArray<Type>,
  fields: Fields,
) => Schema.Struct({ type: Schema.Literals(types), providerOptions: Schema.optionalKey(Schema.Json), ...fields })

const file = { data: Schema.String, mediaType: Schema.String, filename: Schema.optionalKey(Schema.String) }
const call = {
  toolCallId: Schema.String,
  toolName: Schema.String,
  providerExecuted: Schema.optionalKey(Schema.Boolean),
}

const Content = Schema.Union([
  part(["text"], { text: Schema.String }),
  part(["file", "media", "file-data", "image-data"], file),
  part(["file-url", "image-url"], { url: Schema.String, mediaType: Schema.optionalKey(Schema.String) }),
])

const Output = Schema.Union([
  part(["text", "error-text", "json", "error-json"], { value: Schema.Json }),
  part(["execution-denied"], { reason: Schema.optionalKey(Schema.String) }),
  part(["content"], { value: Schema.Array(Content) }),
])

const Part = Schema.Union([
  ...Content.members,
  part(["reasoning"], { text: Schema.String }),
  part(["tool-call"], { ...call, input: Schema.optionalKey(Schema.Json) }),
  part(["tool-result"], { ...call, output: Output }),
  part(["tool-approval-request"], {
    approvalId: Schema.String,
    toolCallId: Schema.String,
    signature: Schema.optionalKey(Schema.String),
    inputSchemaInput: Schema.optionalKey(Schema.Json),
  }),
])

// A field that is not known here would be dropped.
const decodePart = Schema.decodeUnknownOption(Part, { onExcessProperty: "error" })

const contentBlock = (item: typeof Content.Type): Block => {
  const attached = { vercel: item.providerOptions }
  if (item.type === "text") return block("text", { text: item.text }, attached)
  if ("data" in item) return fileBlock({ ...item, name: item.filename }, attached)
  const mediaType = item.mediaType ?? (item.type === "image-url" ? "image/*" : "application/pdf")
  return fileBlock({ mediaType, data: item.url }, attached)
}

const contentOf = (output: typeof Output.Type): Schema.Json => {
  if (output.type === "execution-denied") return output.reason ?? "The call was denied."
  return output.type === "content" ? output.value.map(contentBlock) : output.value
}

const blockOf = (part: typeof Part.Type, role: "assistant" | "tool"): Block => {
  const attached = { vercel: part.providerOptions }
  switch (part.type) {
    case "reasoning":
      return reasoningBlock(part.text, attached)
    case "tool-call": {
      const { toolCallId: id, toolName: name, input = {}, providerExecuted = false } = part
      return callBlock({ id, name, input }, providerExecuted, attached)
    }
    case "tool-result": {
      const { type, providerOptions } = part.output
      const is_error = type.startsWith("error") || type === "execution-denied"
      const result = { tool_use_id: part.toolCallId, content: contentOf(part.output), is_error }
      const all = { ...attached, vercelOutput: defined({ type, providerOptions }) }
      if (role === "tool") return block("tool_result", result, all)
      return block("server_tool_result", { ...result, name: part.toolName, provider_executed: true }, all)
    }
    case "tool-approval-request": {
      const { type: _, approvalId: id, toolCallId: tool_use_id, ...vercelApproval } = part
      return block("tool_approval_request", { id, tool_use_id }, { vercelApproval })
    }
    default:
      return contentBlock(part)
  }
}

/** The block for a part of a message of Vercel's AI SDK. Nothing, for anything else. */
export const fromVercel = (json: Schema.Json, role: "assistant" | "tool"): Block | undefined =>
  Option.getOrUndefined(Option.map(decodePart(json), (part) => blockOf(part, role)))
