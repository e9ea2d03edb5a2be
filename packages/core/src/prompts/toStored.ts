import * as Arr from "effect/Array"
import * as Result from "effect/Result"
import type * as Schema from "effect/Schema"
import type { Entry } from "../context/Entry.ts"
import { toLitany } from "../context/litanySpelling.ts"
import { isJsonArray, isJsonObject, MAX_NESTING, nestsDeeperThan, parseJson } from "../input/json.ts"
import { fromMessage, isShown, type Role } from "./fromMessage.ts"
import { fromVercel } from "./fromVercel.ts"
import { at, stringAt } from "./values.ts"

type Read = Result.Result<Schema.Json, string>

const roleOf = (kind: "model" | "tool"): Role => (kind === "model" ? "assistant" : "tool")

const isMessage = (json: Schema.Json): boolean => isJsonObject(json) && ("role" in json || "tool_calls" in json)

const fromMessages = (messages: ReadonlyArray<Schema.Json>, role: Role): Read => {
  const [only] = messages
  if (only === undefined) return Result.fail("there is none")
  if (role === "assistant" && messages.length > 1) return Result.fail("it is a list, and a model's entry takes one")
  return Result.map(Result.all(messages.map((message) => fromMessage(message, role))), (blocks) => {
    const content = blocks.flat().map(toLitany)
    return isJsonObject(only) && ["usage", "id", "model"].some((field) => field in only)
      ? { ...only, content }
      : content
  })
}

/** Blocks of any type are carried. Vercel's parts are converted, or its calls and results would never be paired. */
const fromBlocks = (blocks: Schema.JsonArray, role: Role): Read => {
  const read = blocks.map((json, index) => {
    const isPlainText = at(json, "type") === "text" && at(json, "providerOptions") === undefined
    const made = isPlainText ? json : (fromVercel(json, role) ?? json)
    const type = stringAt(made, "type")
    if (type !== "tool-call" && type !== "tool-result") return Result.succeed(toLitany(made))
    return Result.fail(`part ${index + 1} is not a ${type} of Vercel's AI SDK`)
  })
  return Result.all(read)
}

const convert = (json: Schema.Json, role: Role, mustBeMessage: boolean): Read => {
  const items = isJsonArray(json) ? json : [json]
  if (mustBeMessage || items.some(isMessage)) return fromMessages(items, role)
  if (isJsonArray(json)) return fromBlocks(json, role)
  const blocks = at(json, "content")
  if (!isJsonObject(json) || !isJsonArray(blocks)) return Result.succeed(json)
  return Result.map(fromBlocks(blocks, role), (content) => ({ ...json, content }))
}

/**
 * The file to store for JSON that is blocks or an SDK's messages, or what is wrong with the message. Text that needs
 * no change is returned as it is, and so is text that is neither: `parseEntry` says what is wrong with that.
 */
export const toStored = (
  kind: "model" | "tool",
  text: string,
  mustBeMessage: boolean,
): Result.Result<string, string> => {
  const json = parseJson(text)
  if (json === undefined || nestsDeeperThan(MAX_NESTING, json)) return Result.succeed(text)
  return Result.map(convert(json, roleOf(kind), mustBeMessage), (stored) => {
    const written = JSON.stringify(stored)
    return written === JSON.stringify(json) ? text : `${written}\n`
  })
}

/** Sources are for people, and approvals for the harness. */
const NOT_FOR_MODELS = ["source", "tool_approval"]

/** The types of an entry's blocks that are meant for a model, but that no prompt shows. */
export const unshownTypes = (entry: Entry): ReadonlyArray<string> => {
  if (entry.kind === "message") return []
  const unshown = entry.content.filter(
    (block) => !NOT_FOR_MODELS.includes(block.type) && !isShown(block, roleOf(entry.kind)),
  )
  return Arr.dedupe(unshown.map(({ type }) => type))
}
