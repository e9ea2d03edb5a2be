// The blocks that an SDK's parts become. What the SDK attached is kept whole, under `sdk`. A signature is also copied
// out of it, to where litany and the other SDKs look for it.
import type * as Schema from "effect/Schema"
import type { Block } from "../context/Block.ts"
import { defined, objectAt, stringAt } from "./values.ts"

/** What an SDK attached to a part, by the SDK's name. */
export type Attached = Readonly<Record<string, Schema.Json | undefined>>

/** A block with these fields, less the undefined ones and the attachments that are empty. */
export const block = (type: string, fields: Attached, attached: Attached = {}): Block => {
  const sdk = Object.entries(attached).filter(([, value]) => objectAt(value) !== undefined)
  return defined({ type, ...fields, sdk: sdk.length === 0 ? undefined : Object.fromEntries(sdk) }) as Block
}

/** Reasoning, or Anthropic's encrypted stand-in for it. */
export const reasoningBlock = (text: string, attached: Attached): Block => {
  const anthropic = objectAt(attached.effect, "anthropic", "info") ?? objectAt(attached.vercel, "anthropic")
  const data = stringAt(anthropic, "redactedData")
  if (data !== undefined && text === "") return block("redacted_thinking", { data }, attached)
  return block("thinking", { text, signature: stringAt(anthropic, "signature") }, attached)
}

const thoughtSignature = ({ effect, vercel, chat }: Attached): string | undefined =>
  stringAt(effect ?? vercel, "google", "thoughtSignature") ??
  stringAt(effect, "openai-compat", "extraContent", "google", "thought_signature") ??
  stringAt(chat, "extra_content", "google", "thought_signature")

/** A call. One that the provider ran itself has another type, since nobody is to answer it. */
export const callBlock = (
  call: { readonly id: string; readonly name: string; readonly input: Schema.Json },
  providerExecuted: boolean,
  attached: Attached,
): Block =>
  providerExecuted
    ? block("server_tool_use", { ...call, provider_executed: true }, attached)
    : block("tool_use", { ...call, signature: thoughtSignature(attached) }, attached)

/** A file as SDKs give it: `data` is base64 or a URL. */
export interface FileData {
  readonly mediaType: string
  readonly data: string
  readonly name?: string | undefined
}

const sourceOf = ({ mediaType, data }: FileData): Schema.Json => {
  const [prefix] = /^data:[^,]*;base64,/i.exec(data) ?? []
  if (prefix !== undefined) return { type: "base64", media_type: mediaType, data: data.slice(prefix.length) }
  // Base64 has no colon.
  if (/^[a-z][a-z\d+.-]{0,30}:/i.test(data)) return { type: "url", media_type: mediaType, url: data }
  return { type: "base64", media_type: mediaType, data }
}

/** An image, or a document for a file of any other kind. */
export const fileBlock = (file: FileData, attached: Attached): Block =>
  block(
    file.mediaType.startsWith("image/") ? "image" : "document",
    { source: sourceOf(file), title: file.name },
    attached,
  )
