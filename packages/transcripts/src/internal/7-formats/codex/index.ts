import * as Predicate from "effect/Predicate"
import type { Turn } from "forkleaf/core"
import { millisOf } from "../../8-dialog/time.ts"
import type { Draft } from "../../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, textOf, wordOf } from "../../fields.ts"
import type { LogFormat } from "../Format.ts"
import { Log } from "../Log.ts"
import { Calls } from "./Calls.ts"
import { CodexHome } from "./CodexHome.ts"
import { idsOf, isAppsOwn, isBareHeader, spawnerOf } from "./header.ts"
import { Inheritance } from "./Inheritance.ts"
import { Thread } from "./Thread.ts"

const recordTypes = new Set(["session_meta", "response_item", "event_msg", "turn_context", "compacted"])

class RolloutLog extends Log {
  private readonly thread = new Thread(this.dialog)
  private readonly home = new CodexHome(this.place)
  private readonly calls = new Calls(this.dialog)
  private header: Fields | undefined
  private inheritance: Inheritance | undefined
  /** The number of the record that each turn came from, in versions that number them. */
  private readonly ordinals = new Map<Turn | undefined, number>()
  private lastTime: unknown
  /** Whether the turn that is being read was copied from another app by `/import`. */
  private isImporting = false
  private hasImported = false

  override endsBefore(record: Fields): boolean {
    const { header } = this
    if (record.type !== "session_meta" || header === undefined || this.dialog.turns.length === 0) return false
    const { id } = fieldsOf(record.payload)
    return id !== header.id && id !== spawnerOf(header) && !header.forked_from_id
  }

  push(record: Fields): void {
    const type = wordOf(record.type)
    if (this.header === undefined && type === "session_meta") return this.open(fieldsOf(record.payload))
    if (this.header === undefined && isBareHeader(record)) return this.open(record)

    const origin = this.inheritance?.classify(record) ?? "own"
    const isFork = this.forkedFrom !== undefined
    if (origin === "inherited" && !isFork) return this.dialog.drop("other")
    if (origin === "copyEnded") this.endCopy(isFork)

    const turnCount = this.dialog.turns.length
    this.read(type, record)
    if (origin === "inherited" || this.isImporting) this.dialog.markInherited()
    if (typeof record.ordinal === "number") this.ordinals.set(this.dialog.turns[turnCount], record.ordinal)
    this.lastTime = record.timestamp
  }

  end(): Draft {
    const { dialog, thread, home, header = {} } = this
    const git = fieldsOf(header.git)
    const id = textOf(header.id)
    if (isAppsOwn(header)) dialog.truncate(0, "injected")
    if (id !== undefined) this.dropRewound(id)
    return {
      dialog,
      ...idsOf(header),
      ...this.copiedFrom(id),
      title: (id && home.nameOf(id)) ?? thread.title ?? thread.planHeading,
      timestamp: dialog.timeOf(header.timestamp),
      cwd: textOf(header.cwd),
      branch: textOf(git.branch),
      remote: textOf(git.repository_url),
    }
  }

  /** The thread that a person forked this one from. A sub-agent that is given its parent's history is no such fork. */
  private get forkedFrom(): string | undefined {
    const { header = {} } = this
    return spawnerOf(header) === undefined ? textOf(header.forked_from_id) : undefined
  }

  private open(header: Fields): void {
    this.header = header
    this.inheritance = new Inheritance(header)
    if (header.history_base) this.thread.continuedAt = millisOf(header.timestamp)
  }

  private read(type: string, record: Fields): void {
    const { dialog, thread } = this
    const payload = fieldsOf(record.payload)
    if (type === "turn_context") dialog.enter(payload.cwd)
    if (type === "event_msg") {
      if (wordOf(payload.type) === "task_started") this.noteTurn(textOf(payload.turn_id) ?? "")
      this.calls.noteEvent(payload)
      return thread.readEvent(payload, record.timestamp)
    }
    if (type !== "response_item" && "payload" in record) return dialog.drop("other")
    if (fieldsOf(record.metadata).compaction_output === true) return dialog.drop("injected")
    // The earliest items have no envelope, and no time.
    const [item, time] = type === "response_item" ? [payload, record.timestamp] : [record, undefined]
    this.calls.noteItem(item)
    thread.readItem(item, time)
  }

  private noteTurn(turnId: string): void {
    this.isImporting = turnId.startsWith("external-import-")
    this.hasImported ||= this.isImporting
  }

  private endCopy(isFork: boolean): void {
    this.dialog.markInherited()
    if (!isFork) this.thread.dropCopyBeforeTask()
  }

  private copiedFrom(id: string | undefined): Pick<Draft, "parentSessionId" | "isParentAtHand"> | undefined {
    const { forkedFrom, home } = this
    if (forkedFrom !== undefined) return { parentSessionId: forkedFrom, isParentAtHand: home.has(forkedFrom) }
    return this.hasImported && id !== undefined ? home.sourceOf(id) : undefined
  }

  private dropRewound(id: string): void {
    const cut = this.ordinals.size === 0 ? undefined : this.home.rewoundFrom(id, this.lastTime)
    if (cut !== undefined) this.dialog.keepOnly((turn) => (this.ordinals.get(turn) ?? 0) < cut, "rewound")
  }
}

/** Codex's rollout files. */
export const codex: LogFormat<"codex"> = {
  name: "codex",
  kind: "log",
  recognises: (record) =>
    (recordTypes.has(wordOf(record.type)) && Predicate.isObject(record.payload)) || isBareHeader(record),
  open: (warn, place) => new RolloutLog(warn, place),
}
