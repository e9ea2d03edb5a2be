import * as Predicate from "effect/Predicate"
import { fieldsOf, listOf, textOf } from "../../fields.ts"
import type { ConversationFormat } from "../Format.ts"
import { readSession } from "./session.ts"

/** What `opencode export` prints. */
export const opencodeExport: ConversationFormat<"opencode"> = {
  name: "opencode",
  kind: "conversation",
  recognises: ({ info, messages }) =>
    textOf(fieldsOf(info).id)?.startsWith("ses_") === true &&
    Array.isArray(messages) &&
    (messages.length === 0 || messages.some((message) => Predicate.isObject(fieldsOf(message).info))),
  read: (value, dialog) => {
    const messages = listOf(value.messages)
      .map(fieldsOf)
      .map(({ info, parts }) => ({ info: fieldsOf(info), parts: listOf(parts).map(fieldsOf) }))
    return readSession(fieldsOf(value.info), messages, dialog)
  },
}
