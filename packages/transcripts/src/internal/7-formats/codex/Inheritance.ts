import { millisOf } from "../../8-dialog/time.ts"
import { type Fields, fieldsOf } from "../../fields.ts"
import { birthOf } from "./CodexHome.ts"

/** `copyEnded`: the record is the first of the fork's own, and all before it has turned out to be the copy. */
type Origin = "own" | "inherited" | "copyEnded"

// The copy is written in one go, and no model answers this fast.
const copyMillis = 250

/**
 * A fork's file opens with a copy of its parent's history, which belongs to the parent. Versions mark its end in
 * different ways. Where nothing does, the copy is kept: better twice than not at all.
 */
export class Inheritance {
  private readonly header: Fields
  private originOfTurn: Origin | undefined
  /** When the copy was written, while it is being read. */
  private copiedAt: number | undefined

  constructor(header: Fields) {
    this.header = header
  }

  /** Says whose a record is, by the best mark that the file has. Every record must be given, in order. */
  classify(record: Fields): Origin {
    const { forked_from_id, subagent_history_start_ordinal: firstOwn } = this.header
    if (typeof firstOwn === "number" && typeof record.ordinal === "number") {
      return record.ordinal < firstOwn ? "inherited" : "own"
    }
    if (!forked_from_id) return "own"
    return this.byTurnId(record) ?? this.byTime(record)
  }

  /** A turn that is older than the fork is the parent's. */
  private byTurnId(record: Fields): Origin | undefined {
    const payload = fieldsOf(record.payload)
    const opensTurn = record.type === "turn_context" || payload.type === "task_started"
    const turnBorn = opensTurn ? birthOf(payload.turn_id) : undefined
    const forkBorn = birthOf(this.header.id)
    if (turnBorn !== undefined && forkBorn !== undefined) this.originOfTurn = turnBorn < forkBorn ? "inherited" : "own"
    return this.originOfTurn
  }

  /** The copy starts with the parent's header. It ends at the fork's own header, or at the first pause. */
  private byTime(record: Fields): Origin {
    const isHeader = record.type === "session_meta"
    const isOwnHeader = isHeader && fieldsOf(record.payload).id === this.header.id
    if (isHeader && !isOwnHeader) this.copiedAt = millisOf(record.timestamp) || undefined
    if (this.copiedAt === undefined) return "own"
    const isAfterPause = millisOf(record.timestamp) - this.copiedAt > copyMillis
    if (!isOwnHeader && !isAfterPause) return "own"
    this.copiedAt = undefined
    return "copyEnded"
  }
}
