import { Dialog, type Warn } from "../8-dialog/Dialog.ts"
import type { Draft } from "../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, isUuid, listOf, parseJson, textOf, wordOf } from "../fields.ts"
import type { LogFormat } from "./Format.ts"
import { typedParts } from "./gemini.ts"
import { Log } from "./Log.ts"
import { actionOf, outcomeOf, outputOf, withoutReferencedFiles } from "./shared/geminiTools.ts"
import { asParagraphs, kindOf, replyIn, wordsOf } from "./shared/messages.ts"
import { asLines, questionsIn, wordsAfter } from "./shared/questions.ts"
import { cutSpans, inside } from "./shared/tags.ts"

const appTags = ["session_context", "hook_context", "loaded_context"]
const appNotices = [
  /^(?:System: )?Please continue\.$/,
  /^I ran the following shell command:/,
  /^Here is (?:the|a summary of changes in the) user's editor context/,
  /^This is the Gemini CLI\. We are setting up the context/,
  /^(?:You have stopped calling tools|You have exceeded the).{0,100} You have one final chance/,
  /^(?:<scratchpad>.*)?<state_snapshot>/s,
]
const cannedReply = /^Got it\. Thanks for the (?:additional )?context!$/

const typedInPart = (text: string): string => {
  if (text.startsWith("User steering update:")) return inside(text, "user_input")?.trim() ?? ""
  const rest = appTags.reduce(cutSpans, text).trim()
  return appNotices.some((notice) => notice.test(rest)) ? "" : rest
}

const typedIn = ({ content, displayContent }: Fields, dialog: Dialog): string => {
  const parts = typedParts(displayContent ?? content).map((part) => {
    const text = wordsOf(part)
    const typed = typedInPart(text ?? "")
    if (typed !== text?.trim()) dialog.drop(text === undefined ? kindOf(wordOf(part.type)) : "injected")
    return typed
  })
  return withoutReferencedFiles(asParagraphs(parts))
}

const outputOfCall = ({ result }: Fields): string => outputOf(fieldsOf(listOf(result)[0]).functionResponse)

const readCall = (call: Fields, time: unknown, dialog: Dialog): void => {
  const args = fieldsOf(call.args)
  const output = outputOfCall(call)
  dialog.drop("toolCalls")
  if (call.name === "complete_task") dialog.sayUnlessJustSaid(textOf(args.result) ?? "", time)
  if (call.name === "exit_plan_mode") dialog.say("user", wordsAfter(/User feedback: /, output), time)
  if (call.name === "ask_user") {
    const { answers } = fieldsOf(parseJson(inside(output, "untrusted_context") ?? output))
    dialog.say("assistant", questionsIn(args), time)
    dialog.say("user", asLines(Object.values(fieldsOf(answers))), time)
  }
}

/** One message's own dialog. */
const readMessage = (message: Fields, warn: Warn): Dialog => {
  const dialog = new Dialog(warn)
  const type = wordOf(message.type)
  if (type === "user") dialog.say("user", typedIn(message, dialog), message.timestamp)
  else if (type !== "gemini") dialog.drop("injected")
  else {
    const reply = replyIn(typedParts(message.content), dialog).trim()
    if (!cannedReply.test(reply)) dialog.say("assistant", reply, message.timestamp)
    dialog.drop("reasoning", listOf(message.thoughts).length)
    for (const call of listOf(message.toolCalls)) readCall(fieldsOf(call), message.timestamp, dialog)
  }
  return dialog
}

const isHeader = (record: Fields): boolean => typeof record.sessionId === "string" && "projectHash" in record

/**
 * The log is a journal of the model's context, which loses messages to compression and to resuming. So `$patch` and
 * later lists of messages are not obeyed: the messages' own lines say what was said.
 */
class ChatLog extends Log {
  private header: Fields = {}
  /** By id, in order. A message is written again whenever it changes. */
  private readonly messages = new Map<unknown, Dialog>()
  /** Compression gives the messages that it keeps new ids, which a rewind may name. */
  private readonly earlierIds = new Map<unknown, unknown>()
  /** The app also rewinds a prompt whose request failed. That was said all the same, unless the person tries again. */
  private failedPrompt: Dialog | undefined

  override endsBefore(record: Fields): boolean {
    return isHeader(record) && record.sessionId !== this.header.sessionId
  }

  push(record: Fields): void {
    if ("$rewindTo" in record) this.rewindTo(this.earlierIds.get(record.$rewindTo) ?? record.$rewindTo)
    else if (isHeader(record) || "$set" in record) this.set(fieldsOf(record.$set ?? record))
    else if ("type" in record) this.add(record)
    else this.dialog.drop("other")
  }

  end(): Draft {
    const { dialog, header, place } = this
    for (const message of this.messages.values()) dialog.append(message)
    if (this.failedPrompt !== undefined) dialog.append(this.failedPrompt)
    const id = textOf(header.sessionId)
    const [folder = ""] = place.folderNames
    const parent = header.kind === "subagent" && isUuid(folder) ? folder : undefined
    const projectRoot = place.text(parent === undefined ? "../.project_root" : "../../.project_root")
    return {
      dialog,
      sessionId: id && parent ? `${parent}/${id}` : id,
      parentSessionId: parent,
      title: textOf(header.summary),
      timestamp: dialog.timeOf(header.startTime),
      cwd: textOf(projectRoot?.trim()) ?? textOf(listOf(header.directories)[0]),
    }
  }

  private add(message: Fields): void {
    const read = readMessage(message, this.dialog.warn)
    this.messages.set(message.id ?? Symbol(), read)
    if (read.turns.length > 0) this.failedPrompt = undefined
    for (const call of listOf(message.toolCalls).map(fieldsOf)) {
      if (call.result)
        this.dialog.actions.add(actionOf(call.name, call.args), outcomeOf(call.status, outputOfCall(call)))
    }
  }

  private set({ messages, ...changes }: Fields): void {
    this.header = { ...this.header, ...changes }
    for (const folder of listOf(changes.directories)) this.dialog.enter(folder)
    const list = listOf(messages).map(fieldsOf)
    if (list.length === 0) return
    const spoken = Array.from(this.messages).filter(([, message]) => message.turns.length > 0)
    if (spoken.length === 0) return list.forEach((message) => this.add(message))
    const idsByWords = new Map(spoken.map(([id, { turns }]) => [turns[0]?.content, id]))
    for (const message of list.filter(({ id }) => !this.messages.has(id))) {
      const words = readMessage(message, () => {}).turns[0]?.content
      this.earlierIds.set(message.id, idsByWords.get(words))
    }
  }

  private rewindTo(id: unknown): void {
    if (!this.messages.has(id)) return
    const all = Array.from(this.messages)
    const rewound = all.slice(all.findIndex(([each]) => each === id))
    for (const [each] of rewound) this.messages.delete(each)
    const turns = rewound.flatMap(([, message]) => message.turns)
    const isLonePrompt = turns.length === 1 && turns[0]?.role === "user"
    this.failedPrompt = isLonePrompt ? rewound.find(([, message]) => message.turns.length > 0)?.[1] : undefined
    if (!isLonePrompt) this.dialog.drop("rewound", turns.length)
  }
}

/** Gemini CLI's session files: JSON Lines, or in older versions one object. */
export const geminiCli: LogFormat<"gemini-cli"> = {
  name: "gemini-cli",
  kind: "log",
  recognises: isHeader,
  open: (warn, place) => new ChatLog(warn, place),
}
