import { Dialog, type Warn } from "../../8-dialog/Dialog.ts"
import { type Fields, fieldsOf, textOf, wordOf } from "../../fields.ts"
import { joinWords, kindOf, partsOf, wordsOf } from "../shared/messages.ts"
import { headingOf } from "../shared/plans.ts"
import { PromptQueue } from "./PromptQueue.ts"
import { Rewinds } from "./Rewinds.ts"
import { answersIn, isFromPerson, planFeedback, rejectionFeedback, typedIn, typedInContent } from "./typedWords.ts"

const planTool = "ExitPlanMode"
const askTool = "AskUserQuestion"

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
  readonly dialog: Dialog
  readonly rewinds = new Rewinds()
  planHeading: string | undefined
  private readonly queue = new PromptQueue()
  private readonly spokenUuids = new Set<string>()
  private readonly plans = new Set<string>()
  /** The calls whose results hold words, by id. */
  private readonly calls = new Map<unknown, string>()
  /** The reply that the last turn came from: each of its blocks is a record of its own. */
  private reply: { readonly id: unknown; readonly turnCount: number } | undefined

  constructor(warn: Warn) {
    this.dialog = new Dialog(warn)
  }

  push(type: string, record: Fields): void {
    const uuid = textOf(record.uuid)
    if (uuid !== undefined && this.spokenUuids.has(uuid)) return this.dialog.drop("other")
    const before = this.dialog.turns.at(-1)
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
    const { content } = fieldsOf(record.message)
    if (textOf(record.planContent)) {
      this.keepPlan(record.planContent, record.timestamp)
      this.dialog.say("user", planFeedback(content), record.timestamp)
      return false
    }
    if (record.isCompactSummary === true || !isFromPerson(record)) {
      this.dialog.drop("injected")
      return false
    }
    const parts = partsOf(content)
    const words = parts.map((part) => this.typedInPart(part, record)).filter((typed) => typed.trim() !== "")
    this.dialog.say("user", words.join("\n\n"), record.timestamp)
    const isPrompt = words.length > 0 && !parts.some((part) => wordOf(part.type) === "tool_result")
    if (isPrompt) this.queue.notePrompt()
    return isPrompt
  }

  private typedInPart(part: Fields, record: Fields): string {
    const text = wordsOf(part)
    if (text !== undefined) {
      const typed = typedIn(text)
      if (typed !== text) this.dialog.drop("injected")
      return typed
    }
    const type = wordOf(part.type)
    this.dialog.drop(kindOf(type))
    if (type !== "tool_result") return ""
    const result = fieldsOf(record.toolUseResult)
    const tool = this.calls.get(part.tool_use_id)
    this.calls.delete(part.tool_use_id)
    if (tool === planTool) this.keepPlan(result.plan, record.timestamp)
    const isAnswer = tool === askTool || (Array.isArray(result.questions) && "answers" in result)
    return (isAnswer ? answersIn(result) : "") || rejectionFeedback(part)
  }

  private readAssistant(record: Fields): void {
    const { id, model, content } = fieldsOf(record.message)
    if (model === "<synthetic>" || record.isApiErrorMessage === true || record.isMeta === true) {
      return this.dialog.drop("injected")
    }
    const words = joinWords("assistant", content, this.dialog).trim()
    if (words !== "") {
      const goesOn = textOf(id) && this.reply?.id === id && this.reply?.turnCount === this.dialog.turns.length
      if (goesOn) this.dialog.extend(`\n\n${words}`)
      else this.dialog.say("assistant", words, record.timestamp)
      this.reply = { id, turnCount: this.dialog.turns.length }
    }
    for (const { type, id: callId, name, input } of partsOf(content)) {
      if (wordOf(type) !== "tool_use" || (name !== planTool && name !== askTool)) continue
      this.calls.set(callId, name)
      if (name === planTool) this.keepPlan(fieldsOf(input).plan, record.timestamp)
    }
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
