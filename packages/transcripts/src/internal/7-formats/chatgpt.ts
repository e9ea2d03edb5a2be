import * as Predicate from "effect/Predicate"
import type { Dialog } from "../8-dialog/Dialog.ts"
import { type Fields, fieldsOf, listOf, parseJson, quote, textOf, wordOf } from "../fields.ts"
import type { ConversationFormat } from "./Format.ts"
import { activeBranch, inOrderOfTime } from "./shared/branch.ts"
import { dropUnknownRole, joinWords, kindOf, speakerOf } from "./shared/messages.ts"

/** Citations and widgets stand between private-use characters. An entity's holds a name that is part of the sentence. */
const withoutMarkers = (text: string): string =>
  text
    .replace(/\ue200([^\ue200\ue201]*)\ue201/g, (_, marker: string) => {
      const [kind, data = ""] = marker.split("\ue202")
      return (kind === "entity" ? textOf(listOf(parseJson(data))[1]) : undefined) ?? ""
    })
    .replace(/[\ue200-\ue206]|【[^【】†]*†[^【】]*】/g, "")

const typedPart = (part: unknown): unknown => {
  if (!Predicate.isObject(part)) return part
  return { type: part.content_type === "audio_transcription" ? "text" : part.content_type, text: part.text }
}

const readMessage = (message: Fields, dialog: Dialog): void => {
  const { role } = fieldsOf(message.author)
  const speaker = speakerOf(role)
  const content = fieldsOf(message.content)
  const type = wordOf(content.content_type)
  const metadata = fieldsOf(message.metadata)
  if (speaker === undefined) return dropUnknownRole(dialog, role)
  if (speaker === "toolResults") return dialog.drop(speaker)
  if (!["", "all"].includes(wordOf(message.recipient))) return dialog.drop("toolCalls")
  if (type !== "text" && type !== "multimodal_text") return dialog.drop(kindOf(type))
  const isHidden = metadata.is_visually_hidden_from_conversation === true || metadata.is_user_system_message === true
  if (isHidden || (speaker !== "user" && speaker !== "assistant")) return dialog.drop("injected")
  const words = joinWords(speaker, listOf(content.parts).map(typedPart), dialog)
  dialog.say(speaker, speaker === "assistant" ? withoutMarkers(words) : words, message.create_time)
}

const readMapping = (mapping: Fields, current: unknown, dialog: Dialog): void => {
  const nodes = new Map(
    Object.entries(mapping).map(([id, value]) => {
      const { parent, message } = fieldsOf(value)
      return [id, { parent, message, time: fieldsOf(message).create_time }] as const
    }),
  )
  // Where no message names its parent, none has been abandoned.
  const isLinked = Array.from(nodes.values()).some(({ parent }) => Predicate.isNotNullish(parent))
  const branch = isLinked ? activeBranch(nodes, current) : inOrderOfTime(Array.from(nodes.values()))
  for (const { message } of branch) if (Predicate.isObject(message)) readMessage(message, dialog)
  const left = nodes.size - branch.length
  if (left > 0 && textOf(branch[0]?.parent))
    dialog.warn("a conversation's chain of messages is broken before its start")
  dialog.drop("rewound", left)
}

/** ChatGPT's data export. A conversation is a tree of messages, of which the current branch is read. */
export const chatgpt: ConversationFormat<"chatgpt"> = {
  name: "chatgpt",
  kind: "conversation",
  recognises: (value) =>
    Object.values(fieldsOf(value.mapping)).some((node) => "message" in fieldsOf(node) && "parent" in fieldsOf(node)) ||
    ("title" in value && "create_time" in value && ("conversation_id" in value || "mapping" in value)),
  read: (value, dialog) => {
    const sessionId = textOf(value.conversation_id) ?? textOf(value.id)
    if (value.is_do_not_remember === true) {
      dialog.drop("other")
      return { dialog, sessionId }
    }
    const title = textOf(value.title)
    if (Predicate.isObject(value.mapping)) readMapping(value.mapping, value.current_node, dialog)
    else dialog.warn(`the conversation ${quote(title ?? sessionId ?? "")} has no "mapping", so no messages`)
    return { dialog, sessionId, title, timestamp: dialog.timeOf(value.update_time ?? value.create_time) }
  },
}
