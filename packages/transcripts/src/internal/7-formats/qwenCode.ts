import type { Draft } from "../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, listOf, textOf, wordOf } from "../fields.ts"
import type { LogFormat } from "./Format.ts"
import { typedParts } from "./gemini.ts"
import { Log } from "./Log.ts"
import { actionOf, outcomeOf, outputOf, withoutReferencedFiles } from "./shared/geminiTools.ts"
import { replyIn, wordsOf } from "./shared/messages.ts"
import { headingOf } from "./shared/plans.ts"
import { questionsIn, wordsAfter } from "./shared/questions.ts"
import { cutSpans } from "./shared/tags.ts"

const midTurnMark = /^\s*\[User message received during tool execution\]: /

/** The prompt is the first text. What hooks and attached files add comes in further parts, with no mark. */
const typedIn = (record: Fields): string => {
  const isFromPerson = record.provenance
    ? record.provenance === "real_user"
    : !record.subtype || record.subtype === "mid_turn_user_message"
  if (!isFromPerson) return ""
  const texts = typedParts(fieldsOf(record.message).parts).map((part) =>
    cutSpans(wordsOf(part) ?? "", "system-reminder"),
  )
  const first = texts.find((text) => text.trim() !== "") ?? ""
  return textOf(fieldsOf(record.systemPayload).displayText) ?? withoutReferencedFiles(first.replace(midTurnMark, ""))
}

const answersIn = (output: string): string =>
  wordsAfter(/^User has provided the following answers:/, output).replace(/^\*\*[^\n]*?\*\*: /gm, "")

class ChatLog extends Log {
  /** How many turns there were after each record, by its id. The root's id is null. */
  private readonly turnCounts = new Map<unknown, number>([[null, 0]])
  /** The first record that is the session's own, or failing that the last copied one. */
  private facts: Fields | undefined
  private forkedFrom: string | undefined
  private branch: string | undefined
  private title: string | undefined
  private planHeading: string | undefined

  override endsBefore({ parentUuid, sessionId }: Fields): boolean {
    return parentUuid === null && typeof sessionId === "string" && sessionId !== this.facts?.sessionId
  }

  push(record: Fields): void {
    const { dialog } = this
    const type = wordOf(record.type)
    const parts = listOf(fieldsOf(record.message).parts).map(fieldsOf)
    if (type === "user") this.readPrompt(record)
    else if (type === "assistant") this.readReply(parts, record.timestamp)
    else if (type === "tool_result") for (const part of parts) this.readResult(fieldsOf(part.functionResponse), record)
    else dialog.drop("other")
    dialog.enter(record.cwd)
    if (record.subtype === "custom_title") this.title = textOf(fieldsOf(record.systemPayload).customTitle)
    // Only this record takes turns back. The chain of parents also forks when two requests run at once.
    if (record.subtype === "rewind") dialog.truncate(this.turnCounts.get(record.parentUuid) ?? Infinity, "rewound")
    if ("uuid" in record) this.turnCounts.set(record.uuid, dialog.turns.length)

    const source = textOf(fieldsOf(record.forkedFrom).sessionId)
    if (source !== undefined) dialog.markInherited()
    if (this.facts === undefined || this.facts.forkedFrom) this.facts = record
    this.forkedFrom = source ?? this.forkedFrom
    this.branch = textOf(record.gitBranch) ?? this.branch
  }

  end(): Draft {
    const { dialog, place, forkedFrom, branch, facts = {} } = this
    const sessionId = textOf(facts.sessionId)
    const session = { dialog, sessionId, branch, title: this.title ?? this.planHeading, cwd: textOf(facts.cwd) }
    // A sub-agent's records have its parent's id.
    const agentId = textOf(facts.agentId) ?? (place.folderNames[1] === "subagents" ? place.stem : undefined)
    if (agentId && sessionId) return { ...session, sessionId: `${sessionId}/${agentId}`, parentSessionId: sessionId }
    if (forkedFrom === undefined) return session
    const isParentAtHand = [".", "archive", ".."].some((folder) => place.has(`${folder}/${forkedFrom}.jsonl`))
    return { ...session, parentSessionId: forkedFrom, isParentAtHand }
  }

  private readPrompt(record: Fields): void {
    const typed = typedIn(record)
    if (typed === "" || listOf(fieldsOf(record.message).parts).length > 1) this.dialog.drop("injected")
    this.dialog.say("user", typed, record.timestamp)
  }

  private readReply(parts: ReadonlyArray<Fields>, time: unknown): void {
    const { dialog } = this
    dialog.say("assistant", replyIn(typedParts(parts), dialog).trim(), time)
    for (const { id, name, args } of parts.map((part) => fieldsOf(part.functionCall))) {
      dialog.actions.start(id ?? name, actionOf(name, args))
      if (name === "ask_user_question") dialog.say("assistant", questionsIn(fieldsOf(args)), time)
      if (name === "exit_plan_mode") {
        const plan = textOf(fieldsOf(args).plan) ?? ""
        dialog.say("assistant", plan, time)
        this.planHeading ??= headingOf(plan)
      }
    }
  }

  private readResult(response: Fields, record: Fields): void {
    const { dialog } = this
    const output = outputOf(response)
    const status = fieldsOf(record.toolCallResult).status ?? (fieldsOf(response.response).error ? "error" : "success")
    dialog.drop("toolResults")
    dialog.actions.finish(response.id ?? response.name, () => outcomeOf(status, output))
    if (response.name === "ask_user_question") dialog.say("user", answersIn(output), record.timestamp)
  }
}

/** Qwen Code's session files, which have Claude Code's envelope around Gemini's messages. */
export const qwenCode: LogFormat<"qwen-code"> = {
  name: "qwen-code",
  kind: "log",
  recognises: (record) =>
    "parentUuid" in record &&
    "sessionId" in record &&
    (Array.isArray(fieldsOf(record.message).parts) || "systemPayload" in record),
  open: (warn, place) => new ChatLog(warn, place),
}
