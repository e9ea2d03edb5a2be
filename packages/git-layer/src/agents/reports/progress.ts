// How far an agent has got, from its entries and from what this machine knows of its last run.
import * as DateTime from "effect/DateTime"
import type { Entry } from "forkleaf/core"
import { isText, isToolUse } from "#core/context/Block"
import { pairToolCalls } from "#core/context/pairing"
import { isPaused } from "#core/context/usage"
import type { AgentCommits } from "../../repo/agentCommits.ts"
import { entryNameOf } from "../../repo/commitMessages.ts"
import { liveProgramOf, type RunNote } from "../../repo/runs.ts"

/** The last run of a program as the agent's worker, on this machine. */
export interface LastRun {
  readonly startedAt: DateTime.Utc
  /** These two are `null` while it runs, and if it was killed. */
  readonly endedAt: DateTime.Utc | null
  readonly exitCode: number | null
  /** Why it gave no answer, in a line. */
  readonly failure: string | null
}

export interface Progress {
  /**
   * `new`: it has no entry. `waiting`: a message or a result is unanswered. `pending`: calls are open.
   * `running`: a program or a harness holds it. `failed`: its last program gave no answer.
   */
  readonly state: "new" | "waiting" | "pending" | "answered" | "running" | "failed"
  /** The first line of its last answer. */
  readonly answer: string | null
  readonly run: LastRun | null
}

const LINE_LENGTH = 200

const firstLineOf = (entry: Entry | undefined): string | null => {
  const text = entry?.kind === "model" ? entry.content.filter(isText).map((block) => block.text) : []
  return /\S.*/.exec(text.join("\n"))?.[0].slice(0, LINE_LENGTH).trim() ?? null
}

const stateOfDialog = (own: ReadonlyArray<Entry>): Progress["state"] => {
  const last = own.at(-1)
  if (last === undefined) return "new"
  if (pairToolCalls(own).calls.some(({ result }) => result === undefined)) return "pending"
  return last.kind === "model" && !isPaused(last) ? "answered" : "waiting"
}

/** Whether a model has spoken since the note was written. */
const isOutdated = ({ record }: RunNote, own: ReadonlyArray<Entry>, { commits }: AgentCommits): boolean => {
  const later = commits.slice(commits.findLastIndex(({ commit }) => commit === record) + 1)
  const numbers = new Set(later.map(({ message }) => Number.parseInt(entryNameOf(message) ?? "")))
  return own.some(({ kind, seq }) => kind === "model" && numbers.has(seq))
}

/** `own` are the entries that it was not born with or, if a compaction took them all, the last of them. `isHeld` says that a runner has its lock. */
export const progressOf = (
  agent: AgentCommits,
  own: ReadonlyArray<Entry>,
  note: RunNote | undefined,
  isHeld: boolean,
): Progress => {
  const answer = firstLineOf(own.findLast((entry) => entry.kind === "model" && !entry.content.some(isToolUse)))
  const isRunning = isHeld || liveProgramOf(note) !== undefined
  const state = isRunning ? "running" : stateOfDialog(own)
  if (note === undefined) return { state, answer, run: null }

  const { startedAt, end } = note
  const hasFailed = !isRunning && end?.failure !== null && !isOutdated(note, own, agent)
  const run: LastRun = {
    startedAt: DateTime.makeUnsafe(startedAt),
    endedAt: end === undefined ? null : DateTime.makeUnsafe(end.at),
    exitCode: end?.exitCode ?? null,
    failure: hasFailed ? (end?.failure ?? "The run was killed.") : null,
  }
  return { state: hasFailed ? "failed" : state, answer, run }
}
