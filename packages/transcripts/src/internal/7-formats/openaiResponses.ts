import type { Dialog } from "../8-dialog/Dialog.ts"
import { type Fields, fieldsOf, listOf, parseJson, textOf, wordOf } from "../fields.ts"
import type { MessageFormat } from "./Format.ts"
import { hasPart, isPlainMessage, kindOf, partsOf, readPlainMessage, speakerOf, wordsOf } from "./shared/messages.ts"
import { inside } from "./shared/tags.ts"

const isMessage = (item: Fields): boolean => ["", "message"].includes(wordOf(item.type))

/** The number before an entry of a hand-over. One in a message's own text is not followed by JSON or a role. */
const itemNumber = /^\d+\. (?=\{|\w+(?: \([^)\n]{0,100}\))?:)/m

/** An entry is an item as JSON, or `role: content`, where the content is text or parts as JSON. */
const itemOf = (entry: string): Fields => {
  const [, role, said] = /^(\w+)[^:]*:(.*)$/s.exec(entry) ?? []
  if (said === undefined) return fieldsOf(parseJson(entry))
  if (speakerOf(role) === undefined) return { type: role }
  const parts = parseJson(said)
  return { role, content: Array.isArray(parts) ? parts : said.trim() }
}

/** The Agents SDK hands over by flattening the earlier items, tool traffic too, into a numbered list in one message. */
const handedOverItems = (item: Fields): ReadonlyArray<Fields> | undefined => {
  if (speakerOf(item.role) !== "assistant") return undefined
  const text = partsOf(item.content).map(wordsOf).join("")
  const list = text.trimEnd().endsWith("HISTORY>") ? inside(text, "CONVERSATION HISTORY") : undefined
  return list?.split(itemNumber).slice(1).map(itemOf)
}

const readItem = (item: Fields, dialog: Dialog): void => {
  if (item.type === "item_reference") dialog.warn("an item_reference stands for a message that is not in this file")
  return isMessage(item) && "role" in item ? readPlainMessage(item, dialog) : dialog.drop(kindOf(wordOf(item.type)))
}

/** The items of OpenAI's Responses API, and the histories of its Agents SDK. */
export const openaiResponses: MessageFormat<"openai-responses"> = {
  name: "openai-responses",
  kind: "message",
  recognises: (item) => {
    if (!isMessage(item)) return "call_id" in item || "callId" in item || item.type === "item_reference"
    if (!isPlainMessage(item) || "tool_calls" in item) return false
    return "type" in item || hasPart(item.content, /^(?:in|out)put_text$/) || handedOverItems(item) !== undefined
  },
  messagesIn: (body) => {
    // `input` and `output` are common names: a bare string counts only beside a model.
    const asked = textOf(body.input) && body.model ? [{ type: "message", role: "user", content: body.input }] : []
    return [...asked, ...listOf(body.input), ...listOf(body.output)]
  },
  read: (item, dialog) => {
    for (const each of handedOverItems(item) ?? [item]) readItem(each, dialog)
  },
}
