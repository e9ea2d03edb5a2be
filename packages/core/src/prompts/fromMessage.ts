// The three SDKs' messages are told apart part by part, since a message of plain text is the same in all of them.
import * as Result from "effect/Result"
import type * as Schema from "effect/Schema"
import { isJsonArray, isJsonObject } from "../input/json.ts"
import { type Attached, block } from "./blocks.ts"
import { CARRIED_FIELDS, fromToolCall, openingBlocks, REASONING_FIELDS } from "./fromOpenAiChat.ts"
import { fromVercel } from "./fromVercel.ts"
import { partOf } from "./parts.ts"
import { objectAt, stringAt } from "./values.ts"

/** Whose message it is. */
export type Role = "assistant" | "tool"

/** The blocks, or what is wrong. */
export type Blocks = Result.Result<ReadonlyArray<Schema.JsonObject>, string>

const KNOWN_FIELDS: Record<Role, ReadonlyArray<string>> = {
  assistant: ["id", "model", "usage", "tool_calls", ...REASONING_FIELDS, ...CARRIED_FIELDS],
  tool: ["tool_call_id", "name"],
}

const isEmpty = (value: Schema.Json | undefined): boolean =>
  value === undefined || value === null || (typeof value === "object" && Object.keys(value).length === 0)

const unknownField = (message: Schema.JsonObject, role: Role): string | undefined => {
  // The rest of Anthropic's response is about the request, and stays in the file.
  if (message.type === "message" && "stop_reason" in message) return undefined
  const known = ["role", "content", "providerOptions", ...KNOWN_FIELDS[role]]
  return Object.keys(message).find((field) => !known.includes(field) && !isEmpty(message[field]))
}

/** Whether a prompt will show this block, if it stands in an entry of this role. */
export const isShown = (json: Schema.Json, role: Role): boolean => {
  const part = partOf(json)
  if (part.kind === "result")
    return role === "tool" ? !part.byProvider : part.byProvider || part.block.resolved === true
  return role === "tool" ? ["text", "file", "anthropic"].includes(part.kind) : part.kind !== "unknown"
}

/** Anthropic's blocks are stored as they are. */
const fromPart = (part: Schema.Json, role: Role): Schema.JsonObject | undefined => {
  if (!isJsonObject(part)) return undefined
  if (part.type === "refusal" && typeof part.refusal === "string") return block("text", { text: part.refusal })
  if (part.type === "tool_result") return { ...part, content: part.content === undefined ? "" : part.content }
  return fromVercel(part, role) ?? part
}

const contentBlocks = (content: Schema.Json | undefined, role: Role): Blocks => {
  if (content === undefined || content === null || content === "") return Result.succeed([])
  if (typeof content === "string") return Result.succeed([block("text", { text: content })])
  if (!isJsonArray(content)) return Result.fail("its content is neither text nor a list of parts")
  const read = content.map((part, index) => {
    const made = fromPart(part, role)
    if (made !== undefined && isShown(made, role)) return Result.succeed(made)
    const type = JSON.stringify(stringAt(part, "type") ?? null)
    return Result.fail(`part ${index + 1} of its content, of type ${type}, is not known in ${role} messages`)
  })
  return Result.all(read)
}

/** What belongs to the whole message goes on its first block. */
const withAttached = (
  blocks: ReadonlyArray<Schema.JsonObject>,
  attached: Attached,
): ReadonlyArray<Schema.JsonObject> => {
  if (Object.values(attached).every(isEmpty)) return blocks
  const [{ type, ...first } = block("text", { text: "" }), ...rest] = blocks
  const own = objectAt(first.sdk) ?? {}
  return [block(stringAt(type) ?? "", first, { ...own, ...attached }), ...rest]
}

const fromAssistant = (message: Schema.JsonObject): Blocks => {
  const listed = message.tool_calls ?? []
  const calls = isJsonArray(listed) ? listed.map(fromToolCall) : [undefined]
  if (!calls.every((call) => call !== undefined)) return Result.fail("its tool_calls are not all calls of functions")
  const notText = REASONING_FIELDS.find((field) => typeof message[field] !== "string" && !isEmpty(message[field]))
  if (notText !== undefined) return Result.fail(`its ${notText} is not text`)
  const carried = Object.entries(message).filter(([field, value]) => CARRIED_FIELDS.includes(field) && !isEmpty(value))
  const attached = { chatMessage: Object.fromEntries(carried), vercelMessage: message.providerOptions }
  return Result.map(contentBlocks(message.content, "assistant"), (content) =>
    withAttached([...openingBlocks(message), ...content, ...calls], attached),
  )
}

const fromTool = ({ tool_call_id, content = "", providerOptions }: Schema.JsonObject): Blocks => {
  if (typeof tool_call_id === "string")
    return Result.succeed([block("tool_result", { tool_use_id: tool_call_id, content })])
  return Result.flatMap(contentBlocks(content, "tool"), (blocks) =>
    blocks.some(({ type }) => type === "tool_result")
      ? Result.succeed(withAttached(blocks, { vercelMessage: providerOptions }))
      : Result.fail("it answers no call"),
  )
}

/** The blocks for a message of Anthropic's, OpenAI's or Vercel's SDK. Whatever a prompt would not show is a failure. */
export const fromMessage = (message: Schema.Json, role: Role): Blocks => {
  if (!isJsonObject(message)) return Result.fail("it is not an object")
  // Anthropic puts tool results in a user's message.
  const isOfRole = message.role === role || (role === "tool" && message.role === "user")
  if (!isOfRole) return Result.fail(`its role is ${JSON.stringify(message.role ?? null)}, and not "${role}"`)
  const field = unknownField(message, role)
  if (field !== undefined) return Result.fail(`its field ${JSON.stringify(field)} is not known`)
  return role === "assistant" ? fromAssistant(message) : fromTool(message)
}
