import type * as Schema from "effect/Schema"
import type { Block } from "../context/Block.ts"
import { isJsonObject, parseJson } from "../input/json.ts"
import { block, callBlock, reasoningBlock } from "./blocks.ts"
import { stringAt, toJson, without } from "./values.ts"

/** The fields in which providers put reasoning. */
export const REASONING_FIELDS = ["reasoning_content", "reasoning"]

/** The fields of an assistant's message that are kept as they are. */
export const CARRIED_FIELDS = [
  "refusal",
  "name",
  "annotations",
  "audio",
  "parsed",
  "extra_content",
  "reasoning_details",
]

/** The blocks that go before a message's `content`: its reasoning, and words that are in other fields. */
export const openingBlocks = (message: Schema.JsonObject): ReadonlyArray<Block> => {
  const reasoning = REASONING_FIELDS.flatMap((reasoningField) => {
    const text = stringAt(message[reasoningField])
    // Named as Effect AI's provider names it, so that it goes back through that too.
    return text ? [reasoningBlock(text, { effect: { "openai-compat": { reasoningField } } })] : []
  })
  const text = stringAt(message.refusal) || stringAt(message.audio, "transcript")
  return text ? [...reasoning, block("text", { text })] : reasoning
}

/** The block for one of `tool_calls`. Nothing, unless it calls a function. */
export const fromToolCall = (call: Schema.Json): Block | undefined => {
  const [id, name, text] = [
    stringAt(call, "id"),
    stringAt(call, "function", "name"),
    stringAt(call, "function", "arguments"),
  ]
  if (!isJsonObject(call) || id === undefined || name === undefined || text === undefined) return undefined
  // A model may write arguments that are not JSON, and must see what it wrote to correct them.
  const input = text === "" ? {} : toJson(parseJson(text) ?? text)
  const asWritten = JSON.stringify(input) === text ? {} : { arguments: text }
  return callBlock({ id, name, input }, false, {
    chat: { ...without(call, "id", "type", "function", "index"), ...asWritten },
  })
}
