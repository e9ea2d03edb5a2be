import type { Dialog } from "../8-dialog/Dialog.ts"
import { type Fields, fieldsOf, listOf, textOf } from "../fields.ts"
import type { ConversationFormat } from "./Format.ts"
import { activeBranch } from "./shared/branch.ts"
import { readMessage } from "./shared/messages.ts"
import { cutSpans } from "./shared/tags.ts"

const noParent = "00000000-0000-4000-8000-000000000000"
const toolPlaceholder = /(?:```\n)?This block is not supported on your current device yet\.(?:\n```)?/g

/** Newer exports list every branch. A message that names no known parent follows the one before it. */
const currentMessages = (messages: ReadonlyArray<Fields>, leaf: unknown): ReadonlyArray<Fields> => {
  const places = new Map(messages.map(({ uuid }, place) => [textOf(uuid) ?? place, place]))
  const placeOf = (uuid: unknown): number | undefined => places.get(textOf(uuid) ?? "")
  if (!messages.some((message) => placeOf(message.parent_message_uuid) !== undefined)) return messages
  const nodes = messages.map((message, place) => {
    const parent = message.parent_message_uuid === noParent ? -1 : (placeOf(message.parent_message_uuid) ?? place - 1)
    return [place, { message, parent, time: message.created_at }] as const
  })
  return activeBranch(new Map(nodes), placeOf(leaf)).map(({ message }) => message)
}

const readChatMessage = (message: Fields, dialog: Dialog): void => {
  dialog.drop("attachments", listOf(message.attachments).length + listOf(message.files).length)
  // Beside blocks, `text` is a rendering of them all, thinking included.
  const blocks = listOf(message.content)
  const rendered = (): string => cutSpans(textOf(message.text) ?? "", "antThinking").replace(toolPlaceholder, "")
  readMessage(dialog, message.sender, blocks.length > 0 ? blocks : rendered(), message.created_at)
}

/** The data export of claude.ai. */
export const claudeAi: ConversationFormat<"claude-ai"> = {
  name: "claude-ai",
  kind: "conversation",
  recognises: (value) => Array.isArray(value.chat_messages),
  read: (value, dialog) => {
    const messages = listOf(value.chat_messages).map(fieldsOf)
    const current = currentMessages(messages, value.current_leaf_message_uuid)
    for (const message of current) readChatMessage(message, dialog)
    dialog.drop("rewound", messages.length - current.length)
    const timestamp = dialog.timeOf(value.updated_at ?? value.created_at)
    return { dialog, sessionId: textOf(value.uuid), title: textOf(value.name), timestamp }
  },
}
