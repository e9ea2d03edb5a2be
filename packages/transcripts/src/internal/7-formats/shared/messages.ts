import * as Predicate from "effect/Predicate"
import type { Dropped } from "../../../Transcript.ts"
import type { Dialog, Role } from "../../8-dialog/Dialog.ts"
import { type Fields, fieldsOf, listOf, quote, wordOf } from "../../fields.ts"
import { cutSpans, isInCodeBlock } from "./tags.ts"

const speakers = {
  user: ["user", "human"],
  assistant: ["assistant", "ai", "model", "gpt", "chatgpt", "bing", "bard", "bot", "chatbot"],
  system: ["system", "developer"],
  toolCalls: ["function_call", "tool_call"],
  toolResults: ["tool", "function", "observation", "ipython", "tool_response", "function_response", "tool_result"],
} as const

type Speaker = keyof typeof speakers

const speakerByName: ReadonlyMap<string, Speaker> = new Map(
  (Object.keys(speakers) as Array<Speaker>).flatMap((speaker) => speakers[speaker].map((name) => [name, speaker])),
)

/** Who a vendor's role stands for, in any letter case. */
export const speakerOf = (role: unknown): Speaker | undefined => speakerByName.get(wordOf(role))

/** Which count a dropped part of this type goes to. It never decides what is dropped. */
export const kindOf = (type: string): keyof Dropped => {
  if (type === "tool_use") return "toolCalls"
  if (type === "tool_result") return "toolResults"
  if (/think|thought|reasoning/i.test(type)) return "reasoning"
  if (/result|output|response|tether/i.test(type)) return "toolResults"
  if (/tool|call|code/i.test(type)) return "toolCalls"
  if (/image|audio|video|file|document|inline|asset/i.test(type)) return "attachments"
  return /context|inject|compaction/i.test(type) ? "injected" : "other"
}

const asPart = (part: unknown): Fields =>
  typeof part === "string" || typeof part === "number" ? { type: "text", text: String(part) } : fieldsOf(part)

/** A message's content as parts, whether it is a list of them, a single one or a string. */
export const partsOf = (content: unknown): ReadonlyArray<Fields> => {
  if (Predicate.isNullish(content)) return []
  return Array.isArray(content) ? content.map(asPart) : [asPart(content)]
}

/** Whether a list of parts has one whose type matches. */
export const hasPart = (content: unknown, type: RegExp): boolean =>
  listOf(content).some((part) => type.test(wordOf(fieldsOf(part).type)))

/** The allow-list: the words of a part that is plain text. Other parts have a `text` field too. */
export const wordsOf = (part: Fields): string | undefined => {
  const type = wordOf(part.type)
  const isText = type === "text" || type === "input_text" || type === "output_text"
  if (part.thought || (!isText && type !== "refusal")) return undefined
  const words = isText ? part.text : part.refusal
  return typeof words === "string" ? words : undefined
}

/** Texts with a blank line between them. Blank ones are left out. */
export const asParagraphs = (texts: ReadonlyArray<string>): string =>
  texts.filter((text) => /\S/.test(text)).join("\n\n")

/** The text in a tool's result, which is a string or parts. */
export const textIn = (content: unknown): string =>
  typeof content === "string" ? content : partsOf(content).map(wordsOf).join("\n")

/** The words in a message's content, with a blank line between parts. The other parts are counted as dropped. */
export const joinWords = (role: Role, content: unknown, dialog: Dialog): string => {
  const paragraphs: Array<string> = []
  let followsWords = false
  for (const part of partsOf(content)) {
    const words = wordsOf(part)
    if (words === undefined) dialog.drop(part.thought ? "reasoning" : kindOf(wordOf(part.type)))
    // A model's neighbouring parts are one text, which citations or streaming cut up.
    else if (role === "assistant" && followsWords) paragraphs[paragraphs.length - 1] += words
    else paragraphs.push(words)
    followsWords = words !== undefined
  }
  return asParagraphs(paragraphs)
}

// Open models, and the data sets that train them, put reasoning and tool traffic in the text itself.
const inlineTags = {
  assistant: ["think", "thinking", "tool_call", "function_calls", "tool_response"],
  user: ["tool_response"],
  system: [],
}

/** Some open models are prompted with the opening tag, so their reply starts inside its reasoning. */
const afterUnopenedThought = (text: string): string => {
  const end = text.indexOf("</think>")
  if (end < 0) return text
  const [before, after] = [text.slice(0, end), text.slice(end + "</think>".length)]
  const isTalkedAbout = before.includes("<think>") || before.endsWith("`") || isInCodeBlock(text, end)
  const isInSentence = before.endsWith(" ") && /^[^\r\n]/.test(after)
  return isTalkedAbout || isInSentence ? text : after.trimStart()
}

const withoutInlineNoise = (role: Role, text: string, dialog: Dialog): string => {
  if (!text.includes("</")) return text
  let kept = role === "assistant" ? afterUnopenedThought(text) : text
  if (kept.length < text.length) dialog.drop("reasoning")
  for (const tag of inlineTags[role]) {
    const cut = cutSpans(kept, tag)
    if (cut.length < kept.length) dialog.drop(kindOf(tag))
    kept = cut
  }
  return kept
}

/** The words in a model's reply, without the reasoning and tool calls in its parts or in its text. */
export const replyIn = (content: unknown, dialog: Dialog): string =>
  withoutInlineNoise("assistant", joinWords("assistant", content, dialog), dialog)

/** No API dates its messages, but the apps that store them do. */
export const timeIn = (fields: Fields): unknown => fields.timestamp ?? fields.created_at ?? fields.createdAt

/** A message under an unknown role may be a person's, so it does not go in silence. */
export const dropUnknownRole = (dialog: Dialog, role: unknown): void => {
  dialog.warn(`a message with the unknown role ${quote(wordOf(role))} was left out`)
  dialog.drop("other")
}

/** Keeps the words of one API message, and counts the rest. */
export const readMessage = (dialog: Dialog, role: unknown, content: unknown, time: unknown): void => {
  const speaker = speakerOf(role)
  if (speaker === undefined) return dropUnknownRole(dialog, role)
  if (speaker === "toolCalls" || speaker === "toolResults") return dialog.drop(speaker)
  dialog.say(speaker, withoutInlineNoise(speaker, joinWords(speaker, content, dialog), dialog), time)
}

/** The `{ role, content }` that most APIs share. */
export const readPlainMessage = (message: Fields, dialog: Dialog): void =>
  readMessage(dialog, message.role, message.content, timeIn(message))

/** Whether it has a known role and a `content`. */
export const isPlainMessage = (message: Fields): boolean =>
  speakerOf(message.role) !== undefined && message.content !== undefined
