import { fieldsOf, listOf } from "../fields.ts"
import type { MessageFormat } from "./Format.ts"
import { hasPart, readMessage, speakerOf, timeIn } from "./shared/messages.ts"

/** The AI SDK's `UIMessage`, which has typed `parts`, and its `ModelMessage`, which has `content`. */
export const vercel: MessageFormat<"vercel"> = {
  name: "vercel",
  kind: "message",
  recognises: (message) =>
    speakerOf(message.role) !== undefined &&
    (hasPart(message.parts, /./) || hasPart(message.content, /^tool-|^reasoning$/) || "toolInvocations" in message),
  messagesIn: (body) => listOf(body.messages),
  read: (message, dialog) => {
    // Version 4 has the same words in both.
    const parts = hasPart(message.parts, /^text$/) || !message.content ? message.parts : message.content
    if (parts !== message.parts) dialog.drop("toolCalls", listOf(message.toolInvocations).length)
    readMessage(dialog, message.role, parts, timeIn(message) ?? timeIn(fieldsOf(message.metadata)))
  },
}
