import type * as Schema from "effect/Schema"
import { isBlank, type Message, writeSpoken } from "./exchange.ts"
import { describe, isAnthropicTool, type Part, type ResultPart } from "./parts.ts"
import { defined, objectAt, stringAt } from "./values.ts"

// The SDK's JSON is not read-only, as Effect's is.
type Json = null | string | number | boolean | Array<Json> | { [key: string]: Json }
type Options = { providerOptions?: Record<string, Record<string, Json>> }

type Text = { type: "text"; text: string } & Options
type File = { type: "file"; data: string; mediaType: string; filename?: string } & Options

type OutputItem = Options &
  (
    | { type: "text"; text: string }
    | { type: "image-data" | "file-data"; data: string; mediaType: string; filename?: string }
    | { type: "image-url" | "file-url"; url: string; mediaType?: string }
  )

type Output = Options &
  (
    | { type: "text" | "error-text"; value: string }
    | { type: "json" | "error-json"; value: Json }
    | { type: "execution-denied"; reason: string }
    | { type: "content"; value: Array<OutputItem> }
  )

type ToolResult = { type: "tool-result"; toolCallId: string; toolName: string; output: Output } & Options

type AssistantPart =
  | Text
  | File
  | ToolResult
  | ({ type: "reasoning"; text: string } & Options)
  | ({ type: "tool-call"; toolCallId: string; toolName: string; input: unknown; providerExecuted?: boolean } & Options)
  | { type: "tool-approval-request"; approvalId: string; toolCallId: string }

/** A `ModelMessage` of Vercel's `ai`. */
export type VercelMessage =
  | { role: "user"; content: Array<Text | File> }
  | ({ role: "assistant"; content: Array<AssistantPart> } & Options)
  | ({ role: "tool"; content: Array<ToolResult> } & Options)

const asOptions = (providerOptions: Schema.JsonObject | undefined): Options => defined({ providerOptions }) as Options

/** The signatures of a block that this SDK did not make, where its providers look for them. */
const signaturesOf = (part: Part): Schema.JsonObject | undefined => {
  if (part.kind === "call" && part.signature !== undefined) return { google: { thoughtSignature: part.signature } }
  if (part.kind !== "reasoning") return undefined
  if (part.redacted !== undefined) return { anthropic: { redactedData: part.redacted } }
  return part.signature === undefined ? undefined : { anthropic: { signature: part.signature } }
}

const optionsOf = (part: Part): Options => asOptions(objectAt(part.block, "sdk", "vercel") ?? signaturesOf(part))

const text = (part: Part): Text => ({ type: "text", text: describe(part), ...optionsOf(part) })

const textOrFile = (part: Part): Text | File =>
  part.kind === "file"
    ? {
        ...defined({ type: "file", data: part.data, mediaType: part.mediaType, filename: part.name }),
        ...optionsOf(part),
      }
    : text(part)

const outputItem = (part: Part): OutputItem => {
  if (part.kind !== "file") return text(part)
  const { data, mediaType, name: filename } = part
  const kind = mediaType.startsWith("image/") ? "image" : "file"
  if (!part.isUrl) return { ...defined({ type: `${kind}-data`, data, mediaType, filename }), ...optionsOf(part) }
  return { type: `${kind}-url`, url: data, ...(kind === "file" && { mediaType }), ...optionsOf(part) }
}

const outputOf = ({ block, content, output, isError }: ResultPart): Output => {
  const type = stringAt(block, "sdk", "vercelOutput", "type")
  const json = { type: isError ? "error-json" : "json", value: content as Json } as const
  if (type === json.type) return json
  if (type === "execution-denied") return { type, reason: stringAt(content) ?? "" }
  if (output === undefined)
    return typeof content === "string" ? { type: isError ? "error-text" : "text", value: content } : json
  // The SDK has no error that holds files.
  if (isError) return { type: "error-text", value: output.map(describe).join("\n") }
  return { type: "content", value: output.map(outputItem) }
}

const toolResult = (part: ResultPart): ToolResult => ({
  type: "tool-result",
  toolCallId: part.id,
  toolName: part.name,
  output: { ...outputOf(part), ...asOptions(objectAt(part.block, "sdk", "vercelOutput", "providerOptions")) },
  ...optionsOf(part),
})

const assistantParts = (part: Part): ReadonlyArray<AssistantPart> => {
  const options = optionsOf(part)
  switch (part.kind) {
    case "text":
      // Gemini may sign an empty text.
      return isBlank(part.text) && options.providerOptions === undefined ? [] : [text(part)]
    case "file":
      return [textOrFile(part)]
    case "reasoning":
      return [{ type: "reasoning", text: part.text, ...options }]
    case "call": {
      const call = { type: "tool-call", toolCallId: part.id, toolName: part.name, input: part.input } as const
      return isAnthropicTool(part) ? [] : [{ ...call, ...(part.byProvider && { providerExecuted: true }), ...options }]
    }
    case "result":
      return isAnthropicTool(part) ? [] : [toolResult(part)]
    case "approval": {
      const attached = objectAt(part.block, "sdk", "vercelApproval") ?? {}
      return [{ ...attached, type: "tool-approval-request", approvalId: part.id, toolCallId: part.callId }]
    }
    default:
      return []
  }
}

/** A message for Vercel's AI SDK, or none if nothing in it can be sent. */
export const toVercel = ({ role, parts }: Message): ReadonlyArray<VercelMessage> => {
  if (role === "user") return [{ role, content: parts.map(textOrFile) }]
  const options = asOptions(parts.map(({ block }) => objectAt(block, "sdk", "vercelMessage")).find(Boolean))
  if (role === "tool") return [{ role, content: parts.map(toolResult), ...options }]
  const content = writeSpoken(parts, assistantParts)
  return content.length === 0 ? [] : [{ role, content, ...options }]
}
