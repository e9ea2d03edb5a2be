// Anthropic signs a model's thinking together with all that came before it: the system prompt, the tools and the
// messages. Once any of that has changed, it refuses the block. Each block also names the one before it, so thinking
// may be left out from the start of a conversation, and never from its middle.
import type * as Schema from "effect/Schema"
import type { AgentContext } from "../context/AgentContext.ts"
import type { Block } from "../context/Block.ts"
import type { Entry } from "../context/Entry.ts"
import { isJsonArray } from "../input/json.ts"
import { at, objectAt, stringAt } from "./values.ts"

/** An SDK keeps the signature under the name of whoever served the model, such as Bedrock. */
const hasSignature = (json: Schema.Json | undefined): boolean =>
  Boolean(stringAt(json, "signature") || stringAt(json, "redactedData")) ||
  Object.values(objectAt(json) ?? {}).some(hasSignature)

/** Whether a block is thinking that Anthropic signed. */
export const isSignedThinking = (block: Schema.JsonObject): boolean =>
  block.type === "redacted_thinking" || (block.type === "thinking" && hasSignature(block))

/** Through Chat Completions, OpenRouter gives signed thinking in a field of the message. */
const detailsOf = (block: Block): Schema.JsonArray => {
  const details = at(block, "sdk", "chatMessage", "reasoning_details")
  return isJsonArray(details) ? details : []
}

const isAnthropics = (detail: Schema.Json): boolean => stringAt(detail, "format")?.startsWith("anthropic-") === true

/** Whether an entry has thinking that is good only after the very prompt that it answered. */
export const hasSignedThinking = (entry: Pick<Entry, "kind"> & { readonly content?: ReadonlyArray<Block> }): boolean =>
  entry.content?.some((block) => isSignedThinking(block) || detailsOf(block).some(isAnthropics)) === true

const withoutSignedDetails = (block: Block): Block => {
  if (!detailsOf(block).some(isAnthropics)) return block
  const { reasoning_details: _, ...chatMessage } = objectAt(block, "sdk", "chatMessage") ?? {}
  const sdk = objectAt(block, "sdk") ?? {}
  return { ...block, sdk: { ...sdk, chatMessage } }
}

/** A result is shown beside its call. So one that came after the model had spoken again changed what that model saw. */
const lastLateResult = (transcript: ReadonlyArray<Entry>): number => {
  let [newestResult, late] = [-1, -1]
  for (const { kind, seq } of transcript) {
    if (kind === "tool") newestResult = Math.max(newestResult, seq)
    if (kind === "model" && seq < newestResult) late = newestResult
  }
  return late
}

/** The transcript without the signed thinking that would be refused. */
export const withoutStaleThinking = ({ transcript, inherited, staleThrough }: AgentContext): ReadonlyArray<Entry> => {
  const through = Math.max(staleThrough ?? -1, inherited?.through ?? -1, lastLateResult(transcript))
  return transcript.map((entry) =>
    entry.kind === "model" && entry.seq <= through
      ? { ...entry, content: entry.content.filter((block) => !isSignedThinking(block)).map(withoutSignedDetails) }
      : entry,
  )
}
