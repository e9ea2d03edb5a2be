import { asText } from "../input/json.ts"
import { isBlank, type Message, withFilesAfterResults } from "./exchange.ts"
import { type CallPart, describe, isAttachable, type Part, type ResultPart, urlOf } from "./parts.ts"
import { objectAt, stringAt, without } from "./values.ts"

type UserContent =
  | { type: "text"; text: string }
  | { type: "image_url"; image_url: { url: string } }
  | { type: "file"; file: { filename: string; file_data: string } }

type ToolCall = { type: "function"; id: string; function: { name: string; arguments: string } }

/** A `ChatCompletionMessageParam` of `openai`. It also holds the fields that a provider added, as they came. */
export type OpenAiChatMessage =
  | { role: "user"; content: string | Array<UserContent> }
  | { role: "assistant"; content: string | null; tool_calls?: Array<ToolCall> }
  | { role: "tool"; tool_call_id: string; content: string }

const userContent = (part: Part): UserContent => {
  if (part.kind !== "file" || !isAttachable(part)) return { type: "text", text: describe(part) }
  if (part.mediaType.startsWith("image/")) return { type: "image_url", image_url: { url: urlOf(part) } }
  return { type: "file", file: { filename: part.name ?? "file.pdf", file_data: urlOf(part) } }
}

const toolCall = ({ block, id, name, input, signature }: CallPart): ToolCall => {
  const signed = signature === undefined ? undefined : { google: { thought_signature: signature } }
  const extra_content = objectAt(block, "sdk", "effect", "openai-compat", "extraContent") ?? signed
  const attached = objectAt(block, "sdk", "chat") ?? {}
  return {
    ...(extra_content && { extra_content }),
    ...without(attached, "arguments"),
    id,
    type: "function",
    function: { name, arguments: stringAt(attached.arguments) ?? JSON.stringify(input) },
  }
}

/** Reasoning goes back in the field that it came in. Other providers reject a field that they do not know. */
const reasoningFields = (parts: ReadonlyArray<Part>): object => {
  const fields = new Map<string, string>()
  for (const part of parts) {
    const field = stringAt(part.block, "sdk", "effect", "openai-compat", "reasoningField")
    if (part.kind === "reasoning" && field !== undefined) fields.set(field, (fields.get(field) ?? "") + part.text)
  }
  return Object.fromEntries(fields)
}

/** The fields that a provider put on the message itself, less those that only a response may have. */
const messageFields = (parts: ReadonlyArray<Part>): object => {
  const attached = objectAt(parts[0]?.block, "sdk", "chatMessage") ?? {}
  const audio = stringAt(attached, "audio", "id")
  return {
    ...without(attached, "annotations", "parsed", "audio"),
    ...(audio !== undefined && { audio: { id: audio } }),
  }
}

const assistantMessage = (parts: ReadonlyArray<Part>): ReadonlyArray<OpenAiChatMessage> => {
  const text = parts.map((part) => (part.kind === "text" || part.kind === "file" ? describe(part) : "")).join("")
  const calls = parts.flatMap((part) => (part.kind === "call" && !part.byProvider ? [toolCall(part)] : []))
  if (isBlank(text) && calls.length === 0) return []
  const fields = { ...messageFields(parts), ...reasoningFields(parts), ...(calls.length > 0 && { tool_calls: calls }) }
  return [{ ...fields, role: "assistant", content: text === "" ? null : text }]
}

const toolMessage = ({ id, content, output }: ResultPart): OpenAiChatMessage => ({
  role: "tool",
  tool_call_id: id,
  content: output?.map(describe).join("\n") ?? asText(content),
})

/** A message for Chat Completions: none if nothing in it can be sent, and one for each of a tool's results. */
export const toOpenAiChat = (message: Message): ReadonlyArray<OpenAiChatMessage> =>
  withFilesAfterResults(message).flatMap(({ role, parts }): ReadonlyArray<OpenAiChatMessage> => {
    if (role === "assistant") return assistantMessage(parts)
    if (role === "tool") return parts.map(toolMessage)
    return [{ role, content: parts.some(isAttachable) ? parts.map(userContent) : parts.map(describe).join("\n\n") }]
  })
