import type * as DateTime from "effect/DateTime"
import * as Record from "effect/Record"
import type { Turn } from "forkleaf/core"
import type { Dropped } from "../../Transcript.ts"
import type { Reason } from "../../TranscriptError.ts"
import { quote } from "../fields.ts"
import { longTurnCharacters, maxDialogBytes, maxSessionCharacters, maxTurns, MiB, tooLarge } from "../limits.ts"
import { Actions } from "./Actions.ts"
import { parseTime } from "./time.ts"

/** Who said a turn, whatever the vendor calls them. */
export type Role = "user" | "assistant" | "system"

/** Reports a fault that the reader got past. The place is added for it. */
export type Warn = (message: string) => void

/** Counts that are all zero. */
export const nothingDropped = (): Record<keyof Dropped, number> => ({
  toolCalls: 0,
  toolResults: 0,
  reasoning: 0,
  injected: 0,
  attachments: 0,
  rewound: 0,
  other: 0,
})

/** One conversation while it is read: the turns that are kept, a count of the rest, and what was done. */
export class Dialog {
  turns: Array<Turn> = []
  readonly dropped: Record<keyof Dropped, number> = nothingDropped()
  actions: Actions = new Actions()
  /** The working directories that it has been in. */
  readonly folders = new Set<string>()
  /** How many of the first turns are a fork's copy of its parent's. */
  inheritedTurns = 0
  readonly warn: Warn
  private bytes = 0
  /** The length of a restored session's Markdown. */
  private sessionCharacters: number | undefined

  constructor(warn: Warn) {
    this.warn = warn
  }

  /** The limit that it is past, if any. */
  get excess(): Reason | undefined {
    if (this.sessionCharacters !== undefined) {
      return this.sessionCharacters > maxSessionCharacters
        ? tooLarge(`a session has more than ${maxSessionCharacters} characters`)
        : undefined
    }
    return this.bytes > maxDialogBytes || this.turns.length > maxTurns
      ? tooLarge(`a conversation has more than ${maxDialogBytes / MiB} MiB of dialog, or ${maxTurns} turns`)
      : undefined
  }

  /** Takes a whole session in our own format, which may be as large as the memory lets one grow. */
  restore(turns: ReadonlyArray<Turn>): void {
    this.turns = [...turns]
    this.sessionCharacters = turns.reduce(
      (sum, { role, content }) => sum + `## ${role}\n\n\n`.length + content.length,
      0,
    )
  }

  /** Adds a turn, unless it is blank. */
  say(role: Role, content: string, time?: unknown): void {
    if (!/\S/.test(content)) return
    if (content.length > longTurnCharacters) {
      this.warn(`a turn of ${content.length} characters was kept whole; if it is a pasted log, take it out of the file`)
    }
    const timestamp = this.timeOf(time)
    this.bytes += Buffer.byteLength(content)
    this.turns.push(timestamp === undefined ? { role, content } : { role, content, timestamp })
  }

  /** Adds a final answer that the model gave through a tool, which it may also have written out as its reply. */
  sayUnlessJustSaid(answer: string, time?: unknown): void {
    const last = this.turns.at(-1)
    if (last?.role !== "assistant" || !last.content.includes(answer.trim())) this.say("assistant", answer, time)
  }

  /** Adds the turns and counts of a part of the conversation that was read by itself. */
  append({ turns, dropped, bytes }: Dialog): void {
    this.bytes += bytes
    for (const turn of turns) this.turns.push(turn)
    for (const kind of Record.keys(dropped)) this.drop(kind, dropped[kind])
  }

  /** Lengthens the last turn. It keeps its time, by which the memory knows it again. */
  extend(more: string): void {
    const last = this.turns.pop()
    if (last === undefined) return
    this.bytes += Buffer.byteLength(more)
    this.turns.push({ ...last, content: last.content + more })
  }

  /** Notes the working directory that a record names, if it names one. */
  enter(folder: unknown): void {
    if (typeof folder === "string" && folder !== "") this.folders.add(folder)
  }

  /** Counts something that is left out. */
  drop(kind: keyof Dropped, count = 1): void {
    this.dropped[kind] += count
  }

  /** Notes that all that was said and done so far is a fork's copy of its parent's history. */
  markInherited(): void {
    this.inheritedTurns = this.turns.length
    this.actions = new Actions()
  }

  /** Takes back the turns from `start` on. */
  truncate(start: number, kind: keyof Dropped): void {
    this.drop(kind, this.turns.splice(start).length)
    this.inheritedTurns = Math.min(this.inheritedTurns, start)
  }

  /** Takes back the turns that fail a test. */
  keepOnly(isKept: (turn: Turn, place: number) => boolean, kind: keyof Dropped): void {
    const kept = this.turns.filter(isKept)
    this.drop(kind, this.turns.length - kept.length)
    this.inheritedTurns = this.turns.slice(0, this.inheritedTurns).filter(isKept).length
    this.turns = kept
  }

  /** Reads a time, and warns if there is one that cannot be read. */
  timeOf(value: unknown): DateTime.Utc | undefined {
    if (value === undefined || value === null || value === "") return undefined
    const time = parseTime(value)
    if (time === undefined) {
      const shown = typeof value === "string" || typeof value === "number" ? ` ${quote(String(value))}` : ""
      this.warn(`the time${shown} is unreadable or ambiguous and was left out; write it as 2026-03-10T09:00:00Z`)
    }
    return time
  }
}
