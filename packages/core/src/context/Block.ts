import * as Schema from "effect/Schema"

// Any JSON, since an entry that has a field of the same name for another purpose must still open.
const extra = Schema.optionalKey(Schema.Json)

const TextBlock = Schema.Struct({
  type: Schema.Literal("text"),
  text: Schema.String,
  /** What an SDK attached to the block, under that SDK's name. It goes back to the same SDK. */
  sdk: extra,
})
/** Words of a model or a tool. */
export type TextBlock = typeof TextBlock.Type

/** A model's call of a tool. */
export const ToolUseBlock = Schema.Struct({
  type: Schema.Literal("tool_use"),
  id: Schema.String,
  name: Schema.String,
  input: Schema.Json,
  /** Gemini's thought signature. */
  signature: extra,
  sdk: extra,
})
/** A model's call of a tool. */
export type ToolUseBlock = typeof ToolUseBlock.Type

const ToolResultBlock = Schema.Struct({
  type: Schema.Literal("tool_result"),
  tool_use_id: Schema.String,
  /** What the model is shown: text, any JSON, or a list of text, image and document blocks. */
  content: Schema.Json,
  is_error: Schema.optionalKey(Schema.Boolean),
  /** What the tool returned, if the model is shown something else. */
  result: extra,
  /** True if it came with the model's response, and so stands in the model's entry. */
  resolved: extra,
  sdk: extra,
})
/** The answer to the call whose id is `tool_use_id`. */
export type ToolResultBlock = typeof ToolResultBlock.Type

/**
 * Reasoning, a file, or a block of any other type. TypeScript cannot say "any string but these three", so this stays
 * in the union when `type` is tested. The patterns make it agree with the other blocks on the types of their fields.
 */
type OtherBlock = {
  readonly type: string
  readonly [field: string]: Schema.Json
  readonly [field: `${"text" | "id" | "name" | "tool_use_id"}${string}`]: string
  readonly [field: `is_error${string}`]: boolean
}

const KNOWN_TYPES = ["text", "tool_use", "tool_result"]

const OtherBlock = Schema.StructWithRest(
  Schema.Struct({ type: Schema.String.check(Schema.makeFilter((type) => !KNOWN_TYPES.includes(type))) }),
  [Schema.Record(Schema.String, Schema.Json)],
) as Schema.Codec<unknown> as Schema.Codec<OtherBlock>

/** A part of a model's output or of a tool's answer. Test its `type`, and its fields have their own types. */
export const Block = Schema.Union([TextBlock, ToolUseBlock, ToolResultBlock, OtherBlock])
/** A part of a model's output or of a tool's answer. Test its `type`, and its fields have their own types. */
export type Block = typeof Block.Type

/** Whether a block is words. */
export const isText = (block: Block): block is TextBlock => block.type === "text"
/** Whether a block is a call that the harness must answer. */
export const isToolUse = (block: Block): block is ToolUseBlock => block.type === "tool_use"
/** Whether a block answers such a call. */
export const isToolResult = (block: Block): block is ToolResultBlock => block.type === "tool_result"
