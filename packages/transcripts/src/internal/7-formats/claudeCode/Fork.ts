import { millisOf } from "../../8-dialog/time.ts"
import { type Fields, fieldsOf, textOf } from "../../fields.ts"

/** A session's own first prompt is dated within moments of being queued. */
const clockSlackMillis = 1000

/**
 * Finds the copy of its parent's history that a fork opens with. `/branch` marks each copied record. `--fork-session`
 * does not, but the copied replies still name the session that asked for them, and in a headless run the whole copy is
 * older than the queue record before it.
 */
export class Fork {
  /** The session that the last copied record came from. */
  parentId: string | undefined
  private queuedAt: number | undefined
  private state: "no messages" | "prompts" | "copied prompts" | "copied replies" | "own reply" = "no messages"

  /** Whether the file so far is the start of a copy, which has not yet said whose it is. */
  get isUndecided(): boolean {
    return this.state === "copied prompts" && this.parentId === undefined
  }

  /** Whether a record, and so all before it, is copied. Every record must be given, in order. */
  isCopied(type: string, record: Fields): boolean {
    if (this.state === "own reply") return false
    if (type === "queue-operation" && this.state === "no messages") this.queuedAt ??= millisOf(record.timestamp)
    // A prompt that was typed while the agent was busy.
    if (type === "attachment")
      return this.parentId !== undefined && fieldsOf(record.forkedFrom).sessionId === this.parentId
    if (type !== "user" && type !== "assistant") return false

    const source = textOf(fieldsOf(record.forkedFrom).sessionId) ?? textOf(record.requestSessionId)
    const isMarked = source !== undefined && source !== record.sessionId
    const isOld = millisOf(record.timestamp) < (this.queuedAt ?? -Infinity) - clockSlackMillis
    const isCopied = isMarked || isOld
    if (isMarked) this.parentId = source

    const isReply = type === "assistant" && fieldsOf(record.message).model !== "<synthetic>"
    if (isReply) this.state = isCopied ? "copied replies" : "own reply"
    else if (this.state !== "copied replies") this.state = isCopied ? "copied prompts" : "prompts"
    return isCopied
  }
}
