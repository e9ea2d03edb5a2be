import * as Predicate from "effect/Predicate"
import { type Fields, fieldsOf, listOf, wordOf } from "../fields.ts"
import type { MessageFormat } from "./Format.ts"
import { readMessage, timeIn } from "./shared/messages.ts"

const types = new Set(["human", "ai", "system", "tool", "function", "generic", "chat", "remove"])

/** The three encodings (constructor, stored and flat) as one. */
const unwrap = (message: Fields): { readonly type: string; readonly fields: Fields } => {
  const isConstructor = wordOf(message.type) === "constructor"
  const type = wordOf(isConstructor ? listOf(message.id).at(-1) : message.type).replace(/message(?:chunk)?$/, "")
  const nested = isConstructor ? message.kwargs : message.data
  return { type, fields: Predicate.isObject(nested) ? nested : message }
}

/** LangChain's messages, in any of their three encodings. */
export const langchain: MessageFormat<"langchain"> = {
  name: "langchain",
  kind: "message",
  recognises: (message) => {
    const { type, fields } = unwrap(message)
    return types.has(type) && "content" in fields
  },
  messagesIn: (body) => listOf(body.messages ?? body.chat_history ?? fieldsOf(body.values).messages),
  read: (message, dialog) => {
    const { type, fields } = unwrap(message)
    if (type === "remove") return dialog.drop("other")
    if (fieldsOf(fields.additional_kwargs).lc_source === "summarization") return dialog.drop("injected")
    // A call that is also a content block is counted there.
    if (!Array.isArray(fields.content)) dialog.drop("toolCalls", listOf(fields.tool_calls).length)
    readMessage(dialog, type === "generic" || type === "chat" ? fields.role : type, fields.content, timeIn(fields))
  },
}
