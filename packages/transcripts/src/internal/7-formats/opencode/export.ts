import * as Predicate from "effect/Predicate"
import { type Fields, fieldsOf, listOf, textOf } from "../../fields.ts"
import type { ConversationFormat } from "../Format.ts"
import { type Message, readSession } from "./session.ts"
import { fromVersion2 } from "./version2.ts"

const isMessage = ({ info, type }: Fields): boolean => Predicate.isObject(info) || typeof type === "string"

const messageOf = (message: Fields): Message =>
  "type" in message
    ? fromVersion2(message)
    : { info: fieldsOf(message.info), parts: listOf(message.parts).map(fieldsOf) }

/** What `opencode export` prints, or in version 2 `opencode session export`. */
export const opencodeExport: ConversationFormat<"opencode"> = {
  name: "opencode",
  kind: "conversation",
  recognises: ({ info, messages }) =>
    textOf(fieldsOf(info).id)?.startsWith("ses_") === true &&
    Array.isArray(messages) &&
    (messages.length === 0 || messages.map(fieldsOf).some(isMessage)),
  read: (value, dialog) =>
    readSession(fieldsOf(value.info), listOf(value.messages).map(fieldsOf).map(messageOf), dialog),
}
