import { fieldsOf, listOf } from "../fields.ts"
import type { MessageFormat } from "./Format.ts"
import { hasPart, isPlainMessage, readPlainMessage } from "./shared/messages.ts"

const ownBlocks = /tool_use$|tool_result$|thinking$|^document$|^search_result$|^compaction$/

/** Tool results come under the role `user`, with text blocks of their own: only a message's top-level text is kept. */
export const anthropic: MessageFormat<"anthropic"> = {
  name: "anthropic",
  kind: "message",
  recognises: (message) =>
    isPlainMessage(message) &&
    ("stop_reason" in message ||
      hasPart(message.content, ownBlocks) ||
      listOf(message.content).some((block) => "citations" in fieldsOf(block))),
  messagesIn: (body) => listOf(body.messages),
  read: readPlainMessage,
}
