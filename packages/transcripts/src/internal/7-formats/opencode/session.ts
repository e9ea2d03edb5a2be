import type { Outcome } from "../../8-dialog/Actions.ts"
import type { Dialog } from "../../8-dialog/Dialog.ts"
import { millisOf } from "../../8-dialog/time.ts"
import type { Draft } from "../../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, listOf, textOf, wordOf } from "../../fields.ts"
import { dropUnknownRole, kindOf, replyIn, speakerOf } from "../shared/messages.ts"
import { asLines, questionsIn, wordsAfter } from "../shared/questions.ts"
import { edits, patches, runs, toolsThatAct } from "../shared/tools.ts"

/** A message as opencode 1 exports it. Its database has the same objects, a row each. */
export interface Message {
  readonly info: Fields
  readonly parts: ReadonlyArray<Fields>
}

const actionOf = toolsThatAct({
  edit: edits("filePath", "path"),
  multiedit: edits("filePath"),
  write: edits("filePath", "path"),
  apply_patch: patches,
  patch: patches,
  bash: runs("command"),
  shell: runs("command"),
})

const refusal = /^(?:Error: )?The user (?:rejected permission|has specified a rule)/
const placeholderTitle = /^(?:New|Child) session - \d{4}-/

const outcomeOf = ({ status, output, error, metadata }: Fields): Outcome => {
  if (status === "completed") return { status: fieldsOf(metadata).exit ? "failed" : "done", output: textOf(output) }
  return { status: status === "error" && !refusal.test(textOf(error) ?? "") ? "failed" : "refused" }
}

const readToolPart = ({ tool, state: given }: Fields, time: unknown, dialog: Dialog): void => {
  const state = fieldsOf(given)
  const error = textOf(state.error) ?? ""
  dialog.drop("toolCalls")
  if (state.status === "completed" || state.status === "error") dialog.drop("toolResults")
  dialog.actions.add(actionOf(tool, state.input), outcomeOf(state))
  if (tool === "question") {
    dialog.say("assistant", questionsIn(fieldsOf(state.input)), time)
    dialog.say("user", asLines(listOf(fieldsOf(state.metadata).answers)), time)
  }
  if (refusal.test(error)) dialog.say("user", wordsAfter(/with the following feedback: /, error), time)
}

/** File contents and nudges are `synthetic` text. */
const isSpoken = (part: Fields): boolean => wordOf(part.type) === "text" && !part.synthetic && !part.ignored

const readMessage = ({ info, parts }: Message, dialog: Dialog): void => {
  const speaker = speakerOf(info.role)
  const time = fieldsOf(info.time).created
  dialog.enter(fieldsOf(info.path).cwd)
  if (speaker !== "user" && speaker !== "assistant") return dropUnknownRole(dialog, info.role)
  if (speaker === "assistant" && info.summary === true) return dialog.drop("injected")
  if (speaker === "user") {
    const typed = parts.filter(isSpoken).flatMap(({ text }) => textOf(text) ?? [])
    dialog.say("user", typed.join("\n\n"), time)
  }
  for (const part of parts) {
    const type = wordOf(part.type)
    if (type === "tool") readToolPart(part, time, dialog)
    else if (!isSpoken(part)) dialog.drop(type === "text" ? "injected" : kindOf(type))
    else if (speaker === "assistant") dialog.say("assistant", replyIn(part, dialog).trim(), time)
  }
}

/** What is left of a session once it has been reverted to a message, or to a part of one. */
const beforeRevert = function* (messages: Iterable<Message>, revert: Fields, dialog: Dialog): Iterable<Message> {
  let isReverted = false
  for (const message of messages) {
    if (isReverted) dialog.drop("rewound")
    else if (revert.messageID === undefined || message.info.id !== revert.messageID) yield message
    else {
      const cut = message.parts.findIndex(({ id }) => id !== undefined && id === revert.partID)
      yield { ...message, parts: message.parts.slice(0, Math.max(0, cut)) }
      dialog.drop("rewound")
      isReverted = true
    }
  }
}

/** A sub-agent's id starts with its parent's. */
export const sessionIdOf = (id: unknown, parentId: unknown): string | undefined =>
  textOf(id) && [textOf(parentId), id].filter(Boolean).join("/")

/** Reads a session from its `info`, as the export has it, and its messages in order. */
export const readSession = (info: Fields, messages: Iterable<Message>, dialog: Dialog): Draft => {
  const { created } = fieldsOf(info.time)
  for (const message of beforeRevert(messages, fieldsOf(info.revert), dialog)) {
    readMessage(message, dialog)
    // A fork's copies keep their times.
    const isCopied = !info.parentID && millisOf(fieldsOf(message.info.time).created) < millisOf(created)
    if (isCopied) dialog.markInherited()
  }
  const title = textOf(info.title)
  return {
    dialog,
    sessionId: sessionIdOf(info.id, info.parentID),
    parentSessionId: textOf(info.parentID),
    title: placeholderTitle.test(title ?? "") ? undefined : title,
    timestamp: dialog.timeOf(created),
    cwd: textOf(info.directory ?? fieldsOf(info.location).directory),
  }
}
