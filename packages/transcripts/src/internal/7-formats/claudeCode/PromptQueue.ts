import { type Fields, wordOf } from "../../fields.ts"
import { typedInContent } from "./typedWords.ts"

interface Queued {
  readonly words: string
  readonly time: unknown
  /** An attachment has brought it already. */
  isKept: boolean
}

const maxWaiting = 1000

/**
 * Prompts typed while the agent was busy. A prompt leaves the queue in one of two ways. If it is dequeued, it comes
 * again as a user record, and is kept there. If it is removed, it went to the model in mid-turn, and is kept here.
 * Nothing is kept while it still waits, so a longer copy of the file gives the same turns.
 */
export class PromptQueue {
  private waiting: Array<Queued> = []
  private removed: Array<string> = []
  private wasDequeued = false

  /** Gives the prompt to keep, if this operation delivered one. */
  apply(record: Fields): Queued | undefined {
    const operation = wordOf(record.operation)
    const named = record.content === undefined || record.content === null ? undefined : typedInContent(record.content)
    switch (operation) {
      case "enqueue":
        this.waiting.push({ words: named ?? "", time: record.timestamp, isKept: false })
        if (this.waiting.length > maxWaiting) this.waiting.shift()
        return undefined
      case "popall":
        this.waiting = []
        return undefined
      case "dequeue":
        this.take(named)
        this.wasDequeued = true
        return undefined
      case "remove":
        return this.deliver(this.take(named))
      default:
        return undefined
    }
  }

  /** Newer versions also record a removed prompt as an attachment, before or after. Gives false if it was kept already. */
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

  /** A prompt that did not come from the queue shows that the queue is empty, whatever a killed process left in it. */
  notePrompt(): void {
    if (!this.wasDequeued) this.waiting = []
    this.removed = []
    this.wasDequeued = false
  }

  /** Takes the prompt with these words out of the queue, or the first one if the operation names none. */
  private take(words: string | undefined): Queued | undefined {
    const place = words === undefined ? 0 : this.waiting.findIndex((queued) => queued.words === words)
    return place < 0 ? undefined : this.waiting.splice(place, 1)[0]
  }

  private deliver(prompt: Queued | undefined): Queued | undefined {
    if (prompt === undefined || prompt.isKept) return undefined
    this.removed = [...this.removed.slice(-maxWaiting), prompt.words]
    return prompt
  }
}
