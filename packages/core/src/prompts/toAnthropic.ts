import * as Base64 from "effect/encoding/Base64"
import * as Result from "effect/Result"
import type * as Schema from "effect/Schema"
import { asText, isJsonObject } from "../input/json.ts"
import { isBlank, type Message, named, writeSpoken } from "./exchange.ts"
import { describe, type FilePart, IMAGE_TYPES, isAnthropicTool, type Part, type ResultPart } from "./parts.ts"
import { defined } from "./values.ts"

type Url = { type: "url"; url: string }
type Image = { type: "base64"; media_type: (typeof IMAGE_TYPES)[number]["type"]; data: string }
type Pdf = { type: "base64"; media_type: "application/pdf"; data: string }
type PlainText = { type: "text"; media_type: "text/plain"; data: string }

type Content =
  | { type: "text"; text: string }
  | { type: "image"; source: Image | Url }
  | { type: "document"; source: Pdf | PlainText | Url; title?: string }

type AnthropicBlock =
  | Content
  | { type: "thinking"; thinking: string; signature: string }
  | { type: "redacted_thinking"; data: string }
  | { type: "tool_use"; id: string; name: string; input: Schema.JsonObject }
  | { type: "tool_result"; tool_use_id: string; content: string | Array<Content>; is_error?: boolean }

/** A `MessageParam` of `@anthropic-ai/sdk`. It also holds Anthropic's own tools and citations, as they came. */
export type AnthropicMessage = { role: "user" | "assistant"; content: Array<AnthropicBlock> }

const OPTIONAL_FIELDS = [
  "cache_control",
  "caller",
  "citations",
  "context",
  "is_error",
  "status",
  "toolset_name",
  "transformations",
]

/** Anthropic rejects a block with a field that it does not know. */
const ownFields = ({ block }: Part): object =>
  Object.fromEntries(Object.entries(block).filter(([field]) => OPTIONAL_FIELDS.includes(field)))

/** Only Anthropic knows the type of what it sent, and it takes that back as it was. */
const verbatim = <B>({ block }: Part): B => block as B

const fileContent = (file: FilePart): Content => {
  const { mediaType, data, isUrl } = file
  const url = isUrl && /^https?:/i.test(data) ? ({ type: "url", url: data } as const) : undefined
  const document = (source: Pdf | PlainText | Url): Content => ({
    ...ownFields(file),
    ...defined({ type: "document", source, title: file.name }),
  })
  if (url && mediaType.startsWith("image/")) return { ...ownFields(file), type: "image", source: url }
  if (mediaType === "application/pdf" && (url || !isUrl))
    return document(url ?? { type: "base64", media_type: mediaType, data })
  const media_type = IMAGE_TYPES.find(({ type }) => type === mediaType)?.type
  if (media_type && !isUrl) return { ...ownFields(file), type: "image", source: { type: "base64", media_type, data } }
  const text = mediaType.startsWith("text/") ? Result.getOrUndefined(Base64.decodeString(data)) : undefined
  return text
    ? document({ type: "text", media_type: "text/plain", data: text })
    : { type: "text", text: describe(file) }
}

const contentOf = (part: Part): Array<Content> => {
  if (part.kind === "text") return isBlank(part.text) ? [] : [{ ...ownFields(part), type: "text", text: part.text }]
  if (part.kind === "file") return [fileContent(part)]
  return part.kind === "anthropic" ? [verbatim(part)] : []
}

const toolResult = (part: ResultPart): AnthropicBlock => {
  // A failed result may hold only text.
  const output = part.isError ? part.output?.map(named) : part.output
  const content = output?.flatMap(contentOf) ?? asText(part.content)
  return { ...ownFields(part), type: "tool_result", tool_use_id: part.id, content }
}

const assistantBlocks = (part: Part): Array<AnthropicBlock> => {
  switch (part.kind) {
    case "reasoning":
      if (part.redacted !== undefined) return [{ type: "redacted_thinking", data: part.redacted }]
      // Reasoning that Anthropic did not sign is rejected.
      return part.signature === undefined ? [] : [{ type: "thinking", thinking: part.text, signature: part.signature }]
    case "call": {
      if (part.byProvider) return isAnthropicTool(part) ? [verbatim(part)] : []
      const input = isJsonObject(part.input) ? part.input : { value: part.input }
      return [{ ...ownFields(part), type: "tool_use", id: part.id, name: part.name, input }]
    }
    case "result":
      return isAnthropicTool(part) ? [verbatim(part)] : []
    case "file":
      // An assistant's message cannot hold a file.
      return [{ type: "text", text: describe(part) }]
    default:
      return contentOf(part)
  }
}

/** A message for Anthropic's Messages API, or none if nothing in it can be sent. */
export const toAnthropic = ({ role, parts }: Message): ReadonlyArray<AnthropicMessage> => {
  if (role === "tool") return [{ role: "user", content: parts.map(toolResult) }]
  const content = role === "user" ? parts.flatMap(contentOf) : writeSpoken(parts, assistantBlocks)
  return content.length === 0 ? [] : [{ role, content }]
}
