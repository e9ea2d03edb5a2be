// What a stored block means, whoever wrote it: an SDK through forkleaf, a program by hand, or litany.
import * as Base64 from "effect/encoding/Base64"
import type * as Schema from "effect/Schema"
import { isJsonArray, isJsonObject } from "../input/json.ts"
import { at, stringAt } from "./values.ts"

interface Stored {
  /** The block itself, for the fields that only one SDK knows. */
  readonly block: Schema.JsonObject
}

/** Words. */
interface TextPart extends Stored {
  readonly kind: "text"
  readonly text: string
}

/** An image or a document. `data` is a URL if `isUrl`, and otherwise base64. */
export interface FilePart extends Stored {
  readonly kind: "file"
  readonly mediaType: string
  readonly name: string | undefined
  readonly data: string
  readonly isUrl: boolean
}

/** A call that the harness answers, or one that the provider ran itself. */
export interface CallPart extends Stored {
  readonly kind: "call"
  readonly id: string
  readonly name: string
  readonly input: Schema.Json
  readonly byProvider: boolean
  readonly signature: string | undefined
}

/** The answer to a call. It has `output` if its content is a list of blocks, and not just some JSON. */
export interface ResultPart extends Stored {
  readonly kind: "result"
  readonly id: string
  readonly name: string
  readonly content: Schema.Json
  readonly output: ReadonlyArray<Part> | undefined
  readonly isError: boolean
  readonly byProvider: boolean
}

/** Reasoning. `signature` and `redacted` are Anthropic's. */
interface ReasoningPart extends Stored {
  readonly kind: "reasoning"
  readonly text: string
  readonly signature: string | undefined
  readonly redacted: string | undefined
}

/** A block, interpreted. `anthropic` is one that only that provider can take back, and `unknown` one that none can. */
export type Part =
  | TextPart
  | FilePart
  | CallPart
  | ResultPart
  | ReasoningPart
  | (Stored & { readonly kind: "approval"; readonly id: string; readonly callId: string })
  | (Stored & { readonly kind: "anthropic" | "unknown" })

const ANTHROPIC_ONLY = ["search_result", "tool_reference", "browser_state", "container_upload", "compaction"]

/** The types of image that providers take, each with the start of its files in base64. */
export const IMAGE_TYPES = [
  { type: "image/jpeg", start: /^\/9j\// },
  { type: "image/png", start: /^iVBORw0KGg/ },
  { type: "image/gif", start: /^R0lGOD/ },
  { type: "image/webp", start: /^UklGR.{6}XRUJQ/ },
] as const

/** Tools mislabel images, and Anthropic rejects one whose bytes are of another type than it is said to have. */
const mediaTypeOf = (block: Schema.JsonObject, data: string): string => {
  const given = stringAt(block.source, "media_type") ?? (block.type === "image" ? "image/*" : "application/pdf")
  return (block.type === "image" && IMAGE_TYPES.find(({ start }) => start.test(data))?.type) || given
}

const filePart = (block: Schema.JsonObject): Part => {
  const { source } = block
  const url = stringAt(source, "url")
  const text = at(source, "type") === "text" ? stringAt(source, "data") : undefined
  const data = url ?? (text === undefined ? stringAt(source, "data") : Base64.encode(text))
  // A file that was uploaded to Anthropic has only an id.
  if (data === undefined) return { kind: stringAt(source, "type") === undefined ? "unknown" : "anthropic", block }
  const mediaType = mediaTypeOf(block, data)
  return { kind: "file", block, mediaType, name: stringAt(block.title), data, isUrl: url !== undefined }
}

const OUTPUT_TYPES = ["text", "image", "document", ...ANTHROPIC_ONLY]

const outputOf = (block: Schema.JsonObject): ReadonlyArray<Part> | undefined => {
  const { content } = block
  // An empty list is what a search that found nothing returns, unless the result is stored beside it.
  if (!isJsonArray(content) || (content.length === 0 && !("result" in block))) return undefined
  if (!content.every((item) => OUTPUT_TYPES.includes(stringAt(item, "type") ?? ""))) return undefined
  const parts = content.map(partOf)
  return parts.some(({ kind }) => kind === "unknown") ? undefined : parts
}

/** The result in a block, for the call with this id and name. */
export const resultPart = (block: Schema.JsonObject, id: string, name: string): ResultPart => ({
  kind: "result",
  block,
  id,
  name,
  content: block.content ?? null,
  output: outputOf(block),
  isError: block.is_error === true,
  byProvider: block.type !== "tool_result",
})

/** What a block means. One that lacks a field that its type needs is `unknown`. */
export const partOf = (json: Schema.Json): Part => {
  const block = isJsonObject(json) ? json : {}
  const type = stringAt(block.type) ?? ""
  const text = stringAt(block.thinking) ?? stringAt(block.text)
  const [id, name, callId] = [stringAt(block.id), stringAt(block.name), stringAt(block.tool_use_id)]
  const signature = stringAt(block.signature) || undefined
  const redacted = stringAt(block.data)
  if (type === "text" && typeof block.text === "string") return { kind: "text", block, text: block.text }
  if (type === "image" || type === "document") return filePart(block)
  if (type === "thinking" && text !== undefined)
    return { kind: "reasoning", block, text, signature, redacted: undefined }
  if (type === "redacted_thinking" && redacted !== undefined)
    return { kind: "reasoning", block, text: "", signature, redacted }
  if (/^(server_|mcp_)?tool_use$/.test(type) && id !== undefined && name !== undefined) {
    return { kind: "call", block, id, name, input: block.input ?? null, byProvider: type !== "tool_use", signature }
  }
  if (/^(\w+_)?tool_result$/.test(type) && callId !== undefined) {
    return resultPart(block, callId, name ?? type.replace(/_?tool_result$/, ""))
  }
  if (type === "tool_approval_request" && id !== undefined && callId !== undefined) {
    return { kind: "approval", block, id, callId }
  }
  return { kind: ANTHROPIC_ONLY.includes(type) ? "anthropic" : "unknown", block }
}

/** A part in words, for a place that takes nothing else. A file is only named. */
export const describe = (part: Part): string => {
  if (part.kind === "text") return part.text
  if (part.kind !== "file") return JSON.stringify(part.block)
  const url = part.isUrl && !part.data.startsWith("data:") ? part.data : undefined
  return `[${[part.mediaType, part.name, url].filter(Boolean).join(" ")}]`
}

/** Whether a part is of a tool that Anthropic ran, in Anthropic's own shape. Each SDK reshapes those in its own way. */
export const isAnthropicTool = (part: CallPart | ResultPart): boolean =>
  part.byProvider && part.block.provider_executed !== true

/** A file's URL, or its bytes as a `data:` URL. */
export const urlOf = ({ isUrl, mediaType, data }: FilePart): string =>
  isUrl ? data : `data:${mediaType};base64,${data}`

/** Whether Chat Completions takes a file in a user's message. */
export const isAttachable = (part: Part): boolean => {
  if (part.kind !== "file" || part.data === "") return false
  if (part.mediaType === "application/pdf") return !part.isUrl
  // Only the provider can tell the type of an image that it is to fetch.
  return (part.isUrl && part.mediaType === "image/*") || IMAGE_TYPES.some(({ type }) => type === part.mediaType)
}
