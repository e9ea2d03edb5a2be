// litany stops at a block that it cannot read, and spells three things otherwise than providers do. A file has its
// spelling, marked `respelled`, so that reading the file gives back the very block that was written.
import type * as Schema from "effect/Schema"
import { isJsonArray, isJsonObject, MAX_NESTING, nestsDeeperThan, parseJson } from "../input/json.ts"

const renamed = (object: Schema.JsonObject, from: string, to: string): Schema.JsonObject =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key === from ? to : key, value]))

const isTextOrImage = (block: Schema.Json): boolean => {
  if (!isJsonObject(block)) return false
  if (block.type === "text") return typeof block.text === "string"
  return block.type === "image" && isJsonObject(block.source)
}

/** A block as its file has it. One that litany reads already is returned itself. */
export const toLitany = (block: Schema.Json): Schema.Json => {
  if (!isJsonObject(block) || "respelled" in block) return block
  const { type, source, content } = block
  if (type === "thinking" && "thinking" in block && !("text" in block)) {
    return { ...renamed(block, "thinking", "text"), respelled: "thinking" }
  }
  if (type === "image" && isJsonObject(source) && "type" in source && !("kind" in source)) {
    return { ...block, source: renamed(source, "type", "kind"), respelled: "source" }
  }
  if (type !== "tool_result" || content === undefined || typeof content === "string") return block
  if (!isJsonArray(content) || !content.every(isTextOrImage)) {
    return { ...block, content: JSON.stringify(content), respelled: "json" }
  }
  const blocks = content.map(toLitany)
  return blocks.every((one, at) => one === content[at]) ? block : { ...block, content: blocks, respelled: "blocks" }
}

/** Undoes `toLitany`. */
export const fromLitany = (stored: unknown): unknown => {
  if (!isJsonObject(stored) || !("respelled" in stored)) return stored
  const { respelled, ...block } = stored
  const { source, content } = block
  if (respelled === "thinking") return renamed(block, "text", "thinking")
  if (respelled === "source" && isJsonObject(source)) return { ...block, source: renamed(source, "kind", "type") }
  if (respelled === "blocks" && isJsonArray(content)) return { ...block, content: content.map(fromLitany) }
  const json = respelled === "json" && typeof content === "string" ? parseJson(content) : undefined
  return json === undefined || nestsDeeperThan(MAX_NESTING, json) ? stored : { ...block, content: json }
}
