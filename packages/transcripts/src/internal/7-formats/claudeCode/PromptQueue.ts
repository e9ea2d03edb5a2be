import * as Predicate from "effect/Predicate"
import { type Fields, wordOf } from "../../fields.ts"
import { typedInContent } from "./typedWords.ts"

interface Queued {
  readonly words: string
  readonly time: unknown
  /** It is a notification, or other text of the app's own. */
  readonly isNotice: boolean
  /** An attachment has brought it already. */
  isKept: boolean
}

const maxWaiting = 1000

/** A slash command without arguments, such as `/exit`, waits in the queue as plain text. It runs only if it is dequeued. */
const queuedWordsIn = (content: unknown): string => typedInContent(content).replace(/^\/[\w:-]+\s*$/, "")

/**
 * Prompts typed while the agent was busy. A prompt leaves the queue in one of two ways. If it is dequeued, it comes
 * again as a user record, and is kept there. If it is removed, it went to the model in mid-turn, and is kept here.
 * Nothing is kept while it still waits, so a longer copy of the file gives the same turns.
 */
export class PromptQueue {
  private waiting: Array<Queued> = []
  /** The words of the prompts that were removed, and so kept, since the last prompt. */
  private removed: Array<string> = []
  /** What was dequeued since the last prompt. */
  private dequeued: "nothing" | "prompt" | "notice" = "nothing"

  /** Gives the prompt to keep, if this operation delivered one. */
  apply(record: Fields): Queued | undefined {
    const operation = wordOf(record.operation)
    // Some operations do not say which entry they mean.
    const named = Predicate.isNullish(record.content) ? undefined : queuedWordsIn(record.content)
    switch (operation) {
      case "enqueue":
        this.waiting.push({ words: named ?? "", time: record.timestamp, isNotice: named === "", isKept: false })
        if (this.waiting.length > maxWaiting) this.waiting.shift()
        return undefined
      case "popall":
        this.waiting = []
        return undefined
      case "dequeue":
        this.dequeued = this.take(named)?.isNotice ? "notice" : "prompt"
        return undefined
      case "remove":
        return this.deliver(this.take(named))
      default:
        return undefined
    }
  }

  /** Newer versions also record a removed prompt as an attachment, before or after. Gives whether it is news. */
  attach(words: string): boolean {
    const place = this.removed.indexOf(words)
    if (place >= 0) {
      this.removed.splice(place, 1)
      return false
    }
    const waiting = this.waiting.find((queued) => queued.words === words && !queued.isKept)
    if (waiting !== undefined) waiting.isKept = true
    return true
  }

  /** Whether a prompt was kept already, because the removal of a notice was taken for its own. */
  wasKeptEarly(words: string): boolean {
    return this.dequeued === "notice" && this.removed.includes(words)
  }

  /** Notes that the last dequeued entry has come, and was no prompt. */
  noteNotice(): void {
    if (this.dequeued === "notice") this.dequeued = "prompt"
  }

  /** A prompt that did not come from the queue shows that the queue is empty, whatever a killed process left in it. */
  notePrompt(): void {
    if (this.dequeued === "nothing") this.waiting = []
    this.removed = []
    this.dequeued = "nothing"
  }

  /** Takes the entry with these words out of the queue. If the operation names none, prompts go before notices. */
  private take(words: string | undefined): Queued | undefined {
    const { waiting } = this
    const firstPrompt = waiting.find(({ isNotice }) => !isNotice)
    const entry = words === undefined ? (firstPrompt ?? waiting[0]) : waiting.find((queued) => queued.words === words)
    this.waiting = waiting.filter((queued) => queued !== entry)
    return entry
  }

  private deliver(prompt: Queued | undefined): Queued | undefined {
    if (prompt === undefined || prompt.isKept) return undefined
    this.removed = [...this.removed.slice(-maxWaiting), prompt.words]
    return prompt
  }
}
