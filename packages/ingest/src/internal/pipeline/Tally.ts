import * as Record from "effect/Record"
import type { LeafStatus } from "forkleaf/archivist"
import type { Dropped } from "forkleaf/transcripts"
import type { IngestReport, InputError } from "../../reports.ts"
import type { Input, Step } from "../Input.ts"

/** Why an input counts as skipped, and neither as read nor as failed. */
const whySkipped = (input: Input, errors: ReadonlyArray<InputError>, hasConversations: boolean): string | undefined => {
  const [error] = errors
  if (error === undefined) return hasConversations ? undefined : "it is empty"
  if (input.isNamed || error._tag !== "TranscriptError") return undefined
  return error.reason._tag === "NotUnderstood" ? error.reason.detail : undefined
}

/** Adds up a run's report. */
export class Tally {
  private readonly statuses = { added: 0, updated: 0, unchanged: 0, empty: 0, forgotten: 0 }
  private readonly changedSessions = new Set<string>()
  private redacted = 0
  private excluded = 0
  private dropped: Dropped = {
    toolCalls: 0,
    toolResults: 0,
    reasoning: 0,
    injected: 0,
    attachments: 0,
    rewound: 0,
    other: 0,
  }
  private readonly skipped: Array<IngestReport["skipped"][number]> = []
  private readonly failures: Array<IngestReport["failures"][number]> = []
  /** What has come of the input that has not ended yet. One time-out of git is one error, however many sessions it fails. */
  private current = { errors: new Set<InputError>(), hasConversations: false }

  get report(): IngestReport {
    const { statuses, redacted, excluded, dropped, skipped, failures } = this
    return { statuses, changedSessions: [...this.changedSessions], redacted, excluded, dropped, skipped, failures }
  }

  countStored(sessionId: string, status: LeafStatus, redacted: number): void {
    if (status === "excluded") {
      this.excluded++
      return
    }
    if (status === "added" || status === "updated") this.changedSessions.add(sessionId)
    this.statuses[status]++
    this.redacted += redacted
  }

  /** Takes the next steps of the run. It gives the inputs that ended among them without a failure. */
  countSteps(steps: ReadonlyArray<Step>): ReadonlyArray<Input> {
    const done: Array<Input> = []
    for (const step of steps) {
      if (step._tag === "Found") this.countFound(step.found.dropped)
      else if (step._tag === "Failed") this.current.errors.add(step.error)
      else if (this.end(step.input) !== "failed") done.push(step.input)
    }
    return done
  }

  private countFound(dropped: Dropped | undefined): void {
    this.current.hasConversations = true
    if (dropped !== undefined) this.dropped = Record.map(this.dropped, (count, kind) => count + dropped[kind])
  }

  private end(input: Input): "read" | "skipped" | "failed" {
    const { name: path, isNamed } = input
    const errors = [...this.current.errors]
    const reason = whySkipped(input, errors, this.current.hasConversations)
    this.current = { errors: new Set(), hasConversations: false }
    if (reason !== undefined) {
      this.skipped.push({ path, reason })
      return "skipped"
    }
    for (const error of errors) this.failures.push({ path, isNamed, error })
    return errors.length === 0 ? "read" : "failed"
  }
}
