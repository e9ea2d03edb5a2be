// The SDKs take our messages, and `append` takes theirs, with no cast.
import type Anthropic from "@anthropic-ai/sdk"
import { generateText, type LanguageModel } from "ai"
import type * as EffectAi from "effect/ai/LanguageModel"
import {
  type AgentContext,
  type Block,
  contextToMessages,
  entryFromResponse,
  entryFromToolResults,
} from "forkleaf/core"
import type { NewEntry } from "forkleaf/git-layer"
import type OpenAI from "openai"
import { expectTypeOf } from "vitest"

declare const context: AgentContext

export const anthropic = async (client: Anthropic): Promise<NewEntry> => {
  const request = { model: "m", max_tokens: 1, ...contextToMessages(context, "anthropic") }
  return { kind: "model", model: "m", message: await client.messages.create(request) }
}

export const openAi = async (client: OpenAI): Promise<NewEntry> => {
  const { messages } = contextToMessages(context, "openai-chat")
  const { choices, usage } = await client.chat.completions.create({ model: "m", messages })
  return { kind: "model", model: "m", message: choices[0]!.message, usage }
}

export const vercel = async (model: LanguageModel): Promise<NewEntry> => {
  const { response } = await generateText({ model, ...contextToMessages(context, "vercel") })
  return { kind: "tool", message: response.messages.slice(1) }
}

export const effect = (response: EffectAi.GenerateTextResponse<{}>): Array<NewEntry> => [
  entryFromResponse(response),
  entryFromResponse(response.content),
  entryFromToolResults(response.toolResults),
]

// @ts-expect-error The formats are not one type.
export const mixed: Array<Anthropic.MessageParam> = contextToMessages(context, "vercel").messages

export const narrows = (block: Block) => {
  if (block.type === "text") expectTypeOf(block.text).toEqualTypeOf<string>()
  if (block.type === "tool_use") expectTypeOf([block.id, block.name]).toEqualTypeOf<Array<string>>()
  if (block.type === "tool_result") expectTypeOf(block.tool_use_id).toEqualTypeOf<string>()
  if (block.type === "tool_result") expectTypeOf(block.is_error).toEqualTypeOf<boolean | undefined>()
  return block.type === "thinking" ? block["signature"] : undefined
}

// A block may be of any type, also one that is known only as a string.
const widened = [{ type: "text", text: "Hi." }]
export const blocks: Array<Block> = [...widened, { type: "thinking", thinking: "Hm", signature: null }]
