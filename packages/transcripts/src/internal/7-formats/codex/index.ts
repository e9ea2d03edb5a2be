import * as Predicate from "effect/Predicate"
import { Dialog, type Warn } from "../../8-dialog/Dialog.ts"
import type { Draft } from "../../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, textOf, wordOf } from "../../fields.ts"
import type { Log, LogFormat } from "../Format.ts"
import { joinWords, kindOf, partsOf, speakerOf, wordsOf } from "../shared/messages.ts"
import { noteEvent, noteItem } from "./actions.ts"
import { Inheritance } from "./Inheritance.ts"
import { answersIn, typedIn } from "./typedWords.ts"

const recordTypes = new Set(["session_meta", "response_item", "event_msg", "turn_context", "compacted"])

/** The earliest versions wrote this, then items with no envelope. */
const isBareHeader = (record: Fields): boolean =>
  typeof record.id === "string" &&
  "timestamp" in record &&
  Object.keys(record).every((key) => ["id", "timestamp", "instructions", "git"].includes(key)) &&
  ("instructions" in record || "git" in record)

const parentOf = (meta: Fields): string | undefined => {
  const spawn = fieldsOf(fieldsOf(fieldsOf(meta.source).subagent).thread_spawn)
  // A parent that is itself a sub-agent has a longer id, which this file does not give, so the root stands in.
  const isNested = typeof spawn.depth === "number" && spawn.depth > 1
  const root = isNested && meta.session_id !== meta.id ? textOf(meta.session_id) : undefined
  return root ?? textOf(spawn.parent_thread_id) ?? textOf(meta.parent_thread_id)
}

/** Every message is written as an item and as an event. Only items are in every version, so they are what is read. */
class RolloutLog implements Log {
  readonly dialog: Dialog
  private meta: Fields | undefined
  private inheritance: Inheritance | undefined
  /** Whether a message has come as an item. Until then, events are read in their place. */
  private hasItems = false
  /** Where each of the person's turns starts, which is what a rollback counts. */
  private turnStarts: Array<number> = []
  /** The ids of the calls that asked the person something, and have no answer yet. */
  private readonly questions = new Set<unknown>()

  constructor(warn: Warn) {
    this.dialog = new Dialog(warn)
  }

  endsBefore(record: Fields): boolean {
    if (record.type !== "session_meta" || this.meta === undefined || this.dialog.turns.length === 0) return false
    const { id } = fieldsOf(record.payload)
    return id !== this.meta.id && id !== parentOf(this.meta) && !this.meta.forked_from_id
  }

  push(record: Fields): void {
    const type = wordOf(record.type)
    const payload = fieldsOf(record.payload)
    if (this.meta === undefined && (type === "session_meta" || isBareHeader(record))) {
      this.meta = type === "session_meta" ? payload : record
      this.inheritance = new Inheritance(this.meta)
      return
    }
    const origin = this.inheritance?.classify(record)
    if (origin === "copyEnded") this.dropCopy()
    if (origin === "inherited") this.dialog.drop("other")
    else if (type === "response_item") this.readItem(payload, record.timestamp)
    else if (type === "event_msg") this.readEvent(payload, record.timestamp)
    else if ("payload" in record) this.dialog.drop("other")
    else this.readItem(record, undefined)
  }

  end(): Draft {
    const { dialog, meta = {} } = this
    const id = textOf(meta.id)
    const parent = id === undefined ? undefined : parentOf(meta)
    return {
      dialog,
      sessionId: parent === undefined ? id : `${parent}/${id}`,
      parentSessionId: parent,
      timestamp: dialog.timeOf(meta.timestamp),
      cwd: textOf(meta.cwd),
      branch: textOf(fieldsOf(meta.git).branch),
      remote: textOf(fieldsOf(meta.git).repository_url),
    }
  }

  private readItem(item: Fields, time: unknown): void {
    const type = wordOf(item.type)
    if (type !== "message") {
      noteItem(item, this.dialog.actions)
      if (item.name === "request_user_input") this.questions.add(item.call_id)
      else if (this.questions.delete(item.call_id)) this.dialog.say("user", answersIn(item.output), time)
      return this.dialog.drop(kindOf(type))
    }
    if (!this.hasItems) {
      this.dialog.truncate(0, "other")
      this.turnStarts = []
      this.hasItems = true
    }
    const speaker = speakerOf(item.role)
    if (speaker === "user") this.readPrompt(item.content, time)
    else if (speaker === "assistant") this.dialog.say(speaker, joinWords(speaker, item.content, this.dialog), time)
    else this.dialog.drop("injected")
  }

  private readEvent(event: Fields, time: unknown): void {
    const type = wordOf(event.type)
    noteEvent(event, this.dialog.actions)
    if (type === "thread_rolled_back") return this.rollBack(event.num_turns)
    // Events stand in only until the first item, for a file that has been cut down to them.
    if (!this.hasItems && type === "user_message") this.readPrompt(event.message, time)
    else if (!this.hasItems && type === "agent_message") this.dialog.say("assistant", textOf(event.message) ?? "", time)
    else this.dialog.drop("other")
  }

  private readPrompt(content: unknown, time: unknown): void {
    const parts = partsOf(content).map((part) => {
      const text = wordsOf(part)
      const typed = text === undefined ? undefined : typedIn(text)
      if (typed !== text) this.dialog.drop("injected")
      return typed ?? part
    })
    // A picture alone is a turn too.
    if (parts.some((part) => part !== "")) this.turnStarts.push(this.dialog.turns.length)
    this.dialog.say("user", joinWords("user", parts, this.dialog), time)
  }

  private rollBack(turns: unknown): void {
    const count = typeof turns === "number" ? turns : Number(textOf(turns))
    const [start] = count >= 1 ? this.turnStarts.splice(-count) : []
    if (start !== undefined) this.dialog.truncate(start, "rewound")
  }

  /** A sub-agent's task is written along with the copy, as its last turn. */
  private dropCopy(): void {
    const isTask = parentOf(this.meta ?? {}) !== undefined && this.dialog.turns.at(-1)?.role === "user"
    const task = isTask ? this.dialog.turns.splice(-1) : []
    this.dialog.truncate(0, "other")
    this.dialog.turns = task
    this.turnStarts = task.map(() => 0)
  }
}

/** Codex's rollout files. */
export const codex: LogFormat<"codex"> = {
  name: "codex",
  kind: "log",
  recognises: (record) =>
    (recordTypes.has(wordOf(record.type)) && Predicate.isObject(record.payload)) || isBareHeader(record),
  open: (warn) => new RolloutLog(warn),
}
