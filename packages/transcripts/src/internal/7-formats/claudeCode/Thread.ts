import type { Dialog } from "../../8-dialog/Dialog.ts"
import { type Fields, fieldsOf, textOf, wordOf } from "../../fields.ts"
import { asParagraphs, kindOf, partsOf, replyIn, textIn, wordsOf } from "../shared/messages.ts"
import { headingOf } from "../shared/plans.ts"
import { questionsIn } from "../shared/questions.ts"
import { PromptQueue } from "./PromptQueue.ts"
import { Rewinds } from "./Rewinds.ts"
import {
  answersIn,
  commandNameIn,
  handoverIn,
  isFromPerson,
  originOf,
  rejectionFeedback,
  typedIn,
  typedInContent,
} from "./typedWords.ts"

const planTool = "ExitPlanMode"
const askTool = "AskUserQuestion"
const reportTool = "SubagentHandback"

/** Whether the record is only tool traffic or reasoning. */
export const isWordless = (record: Fields): boolean => {
  const { content } = fieldsOf(record.message)
  if (!Array.isArray(content)) return record.type === "progress"
  const { answers, plan } = fieldsOf(record.toolUseResult)
  if (answers !== undefined || plan !== undefined || record.planContent !== undefined) return false
  return content.every((block) => {
    const { type, name, is_error } = fieldsOf(block)
    return type === "thinking" || (type === "tool_use" && name !== planTool) || (type === "tool_result" && !is_error)
  })
}

/** The dialog of one agent, in the order of the file. */
export class Thread {
  private readonly dialog: Dialog
  readonly rewinds = new Rewinds()
  planHeading: string | undefined
  private readonly queue = new PromptQueue()
  private readonly spokenUuids = new Set<string>()
  private readonly plans = new Set<string>()
  /** The calls whose results hold words, by id. */
  private readonly calls = new Map<unknown, string>()
  /** The reply that the last turn came from: each of its blocks is a record of its own. */
  private reply: { readonly id: unknown; readonly turnCount: number } | undefined
  /** A slash command with no arguments. It is the person's turn if the model answers it, and else was for the app. */
  private bareCommand: { readonly name: string; readonly time: unknown } | undefined

  constructor(dialog: Dialog) {
    this.dialog = dialog
  }

  push(type: string, record: Fields): void {
    const uuid = textOf(record.uuid)
    if (uuid !== undefined && this.spokenUuids.has(uuid)) return this.dialog.drop("other")
    const before = this.dialog.turns.at(-1)
    if (record.subtype === "local_command") this.bareCommand = undefined
    let isPrompt = false
    if (type === "user") isPrompt = this.readUser(record)
    else if (type === "assistant") this.readAssistant(record)
    else if (type === "queue-operation") this.readQueueOperation(record)
    else if (type === "attachment") this.readAttachment(record)
    else this.dialog.drop("other")
    if (uuid !== undefined) {
      this.rewinds.visit(uuid, textOf(record.parentUuid) ?? textOf(record.logicalParentUuid), isPrompt)
      if (this.dialog.turns.at(-1) !== before) this.spokenUuids.add(uuid)
    }
    this.rewinds.claimTurns(this.dialog.turns.length)
  }

  /** Gives whether the record is a prompt, as opposed to words typed during the agent's turn. */
  private readUser(record: Fields): boolean {
    const parts = partsOf(fieldsOf(record.message).content)
    const hasResult = parts.some((part) => wordOf(part.type) === "tool_result")
    const handover = hasResult ? undefined : handoverIn(record)
    // Only the text that the app expands a command to comes between it and its answer.
    if (record.isMeta !== true || originOf(record) !== "") this.bareCommand = undefined
    if (handover !== undefined) {
      this.keepPlan(handover.plan, record.timestamp)
      this.dialog.say("user", handover.feedback, record.timestamp)
      return false
    }
    const isPersons = isFromPerson(record)
    if (!isPersons) this.dialog.drop("injected")
    const typed = isPersons ? parts.map((part) => this.typedInPart(part, record)) : []
    const words = asParagraphs(typed)
    const isPrompt = words !== "" && !hasResult
    if (!isPrompt || !this.queue.wasKeptEarly(words)) this.dialog.say("user", words, record.timestamp)
    if (isPrompt) this.queue.notePrompt()
    else this.queue.noteNotice()
    const name = isPersons && !isPrompt && !hasResult ? commandNameIn(textIn(parts)) : undefined
    if (name !== undefined) this.bareCommand = { name, time: record.timestamp }
    return isPrompt
  }

  private typedInPart(part: Fields, record: Fields): string {
    const text = wordsOf(part)
    if (text === undefined) {
      const type = wordOf(part.type)
      this.dialog.drop(kindOf(type))
      return type === "tool_result" ? this.typedInResult(part, record) : ""
    }
    const typed = typedIn(text, originOf(record) === "human")
    if (typed !== text) this.dialog.drop("injected")
    return typed
  }

  private typedInResult(result: Fields, record: Fields): string {
    const report = fieldsOf(record.toolUseResult)
    const tool = this.calls.get(result.tool_use_id)
    this.calls.delete(result.tool_use_id)
    if (tool === planTool) this.keepPlan(report.plan, record.timestamp)
    const isAnswer = tool === askTool || (Array.isArray(report.questions) && "answers" in report)
    if (isAnswer && tool !== askTool) this.dialog.say("assistant", questionsIn(report), record.timestamp)
    return (isAnswer ? answersIn(report) : "") || rejectionFeedback(result)
  }

  private readAssistant(record: Fields): void {
    const { id, model, content } = fieldsOf(record.message)
    if (model === "<synthetic>" || record.isApiErrorMessage === true || record.isMeta === true) {
      return this.dialog.drop("injected")
    }
    if (this.bareCommand !== undefined) this.dialog.say("user", this.bareCommand.name, this.bareCommand.time)
    this.bareCommand = undefined
    const words = replyIn(content, this.dialog).trim()
    if (words !== "") {
      const goesOn = textOf(id) && this.reply?.id === id && this.reply?.turnCount === this.dialog.turns.length
      if (goesOn) this.dialog.extend(`\n\n${words}`)
      else this.dialog.say("assistant", words, record.timestamp)
      this.reply = { id, turnCount: this.dialog.turns.length }
    }
    for (const part of partsOf(content)) if (wordOf(part.type) === "tool_use") this.readCall(part, record.timestamp)
  }

  /** The model speaks through some of its tools. */
  private readCall({ id, name, input: given }: Fields, time: unknown): void {
    const input = fieldsOf(given)
    if (name === planTool || name === askTool) this.calls.set(id, name)
    if (name === planTool) this.keepPlan(input.plan, time)
    if (name === askTool) this.dialog.say("assistant", questionsIn(input), time)
    if (name === reportTool) this.dialog.sayUnlessJustSaid(textOf(input.message) ?? "", time)
  }

  /** One plan can be in the call, in its result, and in the prompt that starts the work. */
  private keepPlan(text: unknown, time: unknown): void {
    const plan = textOf(text)?.trim()
    if (plan === undefined || this.plans.has(plan)) return
    this.plans.add(plan)
    this.planHeading ??= headingOf(plan)
    this.dialog.say("assistant", plan, time)
  }

  private readQueueOperation(record: Fields): void {
    const delivered = this.queue.apply(record)
    if (delivered?.words) this.dialog.say("user", delivered.words, delivered.time)
    else this.dialog.drop("other")
  }

  private readAttachment(record: Fields): void {
    const attachment = fieldsOf(record.attachment)
    const isPrompt =
      wordOf(attachment.type) === "queued_command" && ["", "prompt"].includes(wordOf(attachment.commandMode))
    const words = isPrompt ? typedInContent(attachment.prompt) : ""
    // It is matched with the queue even if it is another agent's, whose queue entry looks like a person's.
    const isNews = words !== "" && this.queue.attach(words)
    if (isNews && isFromPerson(attachment)) this.dialog.say("user", words, record.timestamp)
    else this.dialog.drop("injected")
  }
}
