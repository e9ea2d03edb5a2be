import type { Turn } from "forkleaf/core"
import type { Dialog } from "../../8-dialog/Dialog.ts"
import { millisOf } from "../../8-dialog/time.ts"
import { type Fields, fieldsOf, textOf, wordOf } from "../../fields.ts"
import { joinWords, kindOf, partsOf, replyIn, speakerOf, wordsOf } from "../shared/messages.ts"
import { headingOf } from "../shared/plans.ts"
import { questionsIn } from "../shared/questions.ts"
import { cutSpans, inside } from "../shared/tags.ts"
import { argumentsOf } from "../shared/tools.ts"
import { answersIn, authorOf, reviewRequestIn, taskIn, typedIn } from "./typedWords.ts"

/** `/import` writes another agent's tool calls and results into the replies, between these marks. */
const importedTraffic = /^\[external_agent_tool_(call|result)\b.*?(?:^\[\/external_agent_tool_\1\]|(?![^]))/gms

/** One thread's dialog. A message is written as an item and as an event, but only items are in every version. */
export class Thread {
  private readonly dialog: Dialog
  title: string | undefined
  planHeading: string | undefined
  /** When a thread that goes on from another file did so. A goal that is older was set there. */
  continuedAt = -Infinity
  /** The turns that came from events. They stand in until the first item, for a file that has been cut down to them. */
  private standIns: Set<Turn | undefined> | undefined = new Set()
  /** Where each of the person's turns starts, which is what a rollback counts. */
  private turnStarts: Array<number> = []
  /** The ids of the calls that asked the person something, and have no answer yet. */
  private readonly openQuestions = new Set<unknown>()
  private goal: string | undefined
  /** The last call, or script of calls, in which the model set itself a goal. That one is not the person's words. */
  private goalCall = ""

  constructor(dialog: Dialog) {
    this.dialog = dialog
  }

  readItem(item: Fields, time: unknown): void {
    const type = wordOf(item.type)
    if (type === "message") return this.readMessage(item, time)
    const call = textOf(item.arguments ?? item.input) ?? ""
    if (item.name === "create_goal" || call.includes("tools.create_goal(")) this.goalCall = call
    if (type === "agent_message") this.dialog.say("user", taskIn(item), time)
    else if (type === "function_call") this.readCall(item, time)
    else if (this.openQuestions.delete(item.call_id)) this.dialog.say("user", answersIn(item.output), time)
    this.dialog.drop(kindOf(type))
  }

  readEvent(event: Fields, time: unknown): void {
    const type = wordOf(event.type)
    const item = fieldsOf(event.item)
    if (type === "thread_rolled_back") return this.rollBack(event.num_turns)
    if (this.standIns !== undefined && (type === "user_message" || type === "agent_message")) {
      return this.readStandIn(type === "user_message" ? "user" : "assistant", event.message, time)
    }
    if (type === "thread_goal_updated") this.readGoal(fieldsOf(event.goal), time)
    else if (type === "thread_name_updated") this.title = textOf(event.thread_name)
    else if (type === "entered_review_mode") this.dialog.say("user", reviewRequestIn(event), time)
    else if (wordOf(item.type) === "enteredreviewmode") this.dialog.say("user", reviewRequestIn(item), time)
    this.dialog.drop("other")
  }

  /** Drops the turns so far, which were the parent's. A sub-agent's task is written along with them, as the last. */
  dropCopyBeforeTask(): void {
    const { turns } = this.dialog
    const taskAt = turns.at(-1)?.role === "user" ? turns.length - 1 : undefined
    this.dialog.keepOnly((_, place) => place === taskAt, "other")
    this.turnStarts = taskAt === undefined ? [] : [0]
  }

  private readMessage(message: Fields, time: unknown): void {
    const { standIns } = this
    if (standIns !== undefined) {
      this.dialog.keepOnly((turn) => !standIns.has(turn), "other")
      this.turnStarts = []
      this.standIns = undefined
    }
    const speaker = speakerOf(message.role)
    if (speaker === "user") this.readPrompt(message, time)
    else if (speaker === "assistant") this.readReply(message.content, time)
    else this.dialog.drop("injected")
  }

  private readStandIn(role: "user" | "assistant", content: unknown, time: unknown): void {
    const before = this.dialog.turns.length
    if (role === "user") this.readPrompt({ content }, time)
    else this.readReply(content, time)
    this.standIns?.add(this.dialog.turns[before])
  }

  private readPrompt(message: Fields, time: unknown): void {
    const parts = partsOf(message.content).map((part, place) => {
      const text = wordsOf(part)
      if (text === undefined) return part
      const typed = typedIn(text, authorOf(message, place))
      if (typed !== text) this.dialog.drop("injected")
      return typed
    })
    // A picture alone is a turn too.
    if (parts.some((part) => part !== "")) this.turnStarts.push(this.dialog.turns.length)
    this.dialog.say("user", joinWords("user", parts, this.dialog), time)
  }

  private readReply(content: unknown, time: unknown): void {
    const text = cutSpans(replyIn(content, this.dialog), "oai-mem-citation")
    const words = text.replace(importedTraffic, (_, kind: string) => {
      this.dialog.drop(kindOf(kind))
      return ""
    })
    const plan = inside(words, "proposed_plan")
    if (plan !== undefined) this.planHeading ??= headingOf(plan)
    const untagged = words.replace(/^<\/?proposed_plan>$\n?/gm, "")
    this.dialog.say("assistant", untagged === text ? text : untagged.trim(), time)
  }

  /** The model speaks to the person through some of its tools. */
  private readCall({ name, call_id, arguments: given }: Fields, time: unknown): void {
    if (name === "send_message_to_user_async")
      this.dialog.say("assistant", textOf(argumentsOf(given).message) ?? "", time)
    if (name === "request_user_input" || name === "request_user_input_async") {
      this.dialog.say("assistant", questionsIn(argumentsOf(given)), time)
    }
    if (name === "request_user_input") this.openQuestions.add(call_id)
  }

  /** The event comes again whenever the goal's status changes. */
  private readGoal({ objective, createdAt }: Fields, time: unknown): void {
    const isFromEarlierFile = this.goal === undefined && millisOf(createdAt) + 1000 < this.continuedAt
    const words = textOf(objective) ?? ""
    const isModels = this.goalCall.includes(JSON.stringify(words))
    if (words !== this.goal && !isFromEarlierFile && !isModels) this.dialog.say("user", words, time)
    this.goal = words
  }

  private rollBack(turns: unknown): void {
    const count = typeof turns === "number" ? turns : Number(textOf(turns))
    const [start] = count >= 1 ? this.turnStarts.splice(-count) : []
    if (start !== undefined) this.dialog.truncate(start, "rewound")
  }
}
