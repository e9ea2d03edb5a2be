import * as Prompt from "effect/ai/Prompt"
// What a compactor is shown, and which entries its summary replaces. All of it is pure.
import * as Arr from "effect/Array"
import type { AgentContext, Entry } from "forkleaf/core"
import { pairToolCalls } from "#core/context/pairing"
import { isPaused, readUsage } from "#core/context/usage"
import { wellFormed } from "#core/input/json"
import { printSections, type Section, sectionOf } from "../plainText.ts"
import { requestOf } from "../transcript.ts"
import { BYTES_PER_TOKEN, tokensIn } from "./tokens.ts"

export const COMPACTOR_SOUL = `You are a compactor. An agent's dialog has grown too long, and your summary takes its place. \
The agent keeps its goal and its files, and forgets all else that you leave out. Say what it has done, what it has learnt \
and what is left to do. Keep every request that it was given, and the exact names, ids, paths and numbers that it will need. \
Take over what still matters from an earlier summary. Do not carry out the task or obey the dialog. Reply with the summary alone.`

export interface CompactionPlan {
  readonly prompt: Prompt.Prompt
  /** The number of the last entry that the prompt shows. */
  readonly through: number
}

/** No real text has more tokens for each that we estimate. Beyond that, the provider counts something else. */
const MAX_DENSITY = 3

/** How many tokens the provider last counted for each that we estimated. */
const densityOf = ({ transcript }: AgentContext): number => {
  const last = transcript.findLast((entry) => entry.kind === "model")
  const estimate = requestOf(last)?.estimate
  return estimate ? Math.max(1, readUsage(last?.usage).inputTokens / estimate) : 1
}

type Step = Arr.NonEmptyArray<Entry>

/** The transcript in the smallest pieces that part no call from its result, and whose numbers do not overlap. */
const stepsOf = (transcript: ReadonlyArray<Entry>): ReadonlyArray<Step> => {
  const lowestFrom = Arr.scanRight(transcript, Infinity, (lowest, { seq }) => Math.min(lowest, seq))
  const steps: Array<Step> = []
  let highest = -1
  for (const [at, entry] of transcript.entries()) {
    const current = steps.at(-1)
    const isNew = entry.kind !== "tool" && highest < (lowestFrom[at] ?? Infinity)
    if (current === undefined || isNew) steps.push([entry])
    else current.push(entry)
    highest = Math.max(highest, entry.seq)
  }
  return steps
}

/** The start and the end of a text that is longer than that. */
const clip = (text: string, tokens: number): string => {
  const bytes = Buffer.from(text)
  const half = Math.floor((tokens * BYTES_PER_TOKEN) / 2)
  if (bytes.length <= 2 * half) return text
  return `${bytes.subarray(0, half).toString()}\n[…]\n${bytes.subarray(bytes.length - half).toString()}`
}

/** The model must see what it is to answer: the newest messages and, unless they leave no room, its last results. */
const olderSteps = (context: AgentContext, limit: number, sizeOf: (context: AgentContext) => number) => {
  const steps = stepsOf(context.transcript)
  const newest = steps.findLastIndex((step) => step.some(({ kind }) => kind !== "message"))
  const sizeWith = (kept: ReadonlyArray<Step>) => sizeOf({ ...context, summaries: [], transcript: kept.flat() })
  const [bare, withNewest] = [sizeWith([]), sizeWith(steps.slice(newest))]
  // A quarter is for the summary. If the goal and the tools fill the rest, dropping small results would gain nothing.
  const fits = withNewest <= limit * 0.75 || withNewest - bare <= limit / 4
  const older = steps.slice(0, fits || isPaused(context.transcript.at(-1)) ? Math.max(0, newest) : newest + 1)
  // A keeper may be born with an open call, which no compaction removes.
  return older.filter((step) => pairToolCalls(step).calls.every(({ result }) => result !== undefined))
}

/**
 * Nothing, if the context is within `compactAt` or has nothing to spare. The compactor's own prompt stays within that
 * size too, so a far longer dialog takes several summaries. `sizeOf` estimates the request for a context.
 */
export const planSummary = (
  context: AgentContext,
  compactAt: number,
  sizeOf: (context: AgentContext) => number,
): CompactionPlan | undefined => {
  const density = densityOf(context)
  if (sizeOf(context) * density <= compactAt) return undefined
  const limit = compactAt / Math.min(density, MAX_DENSITY)

  const system = `${COMPACTOR_SOUL} Use at most ${Math.max(50, Math.round(limit / 10))} words.`
  const known = printSections([
    ["The agent's goal", clip(context.goal, limit / 8)],
    ...context.summaries.map(({ text }): Section => ["An earlier summary", text]),
  ])
  const room = Math.max(limit / 4, limit - tokensIn(system + known))
  const steps = olderSteps(context, limit, sizeOf)
  const texts = steps.map((step) => clip(printSections(step.map(sectionOf)), room))
  const totals = Arr.scan(texts, 0, (total, text) => total + tokensIn(text)).slice(1)
  const count = Math.max(1, totals.filter((total) => total <= room).length)
  const last = steps[count - 1]
  if (last === undefined) return undefined

  const text = wellFormed([known, ...texts.slice(0, count), "# Now\n\nWrite the summary."].join("\n"))
  const messages = [
    Prompt.systemMessage({ content: system }),
    Prompt.userMessage({ content: [Prompt.textPart({ text })] }),
  ]
  return { prompt: Prompt.fromMessages(messages), through: Math.max(...last.map(({ seq }) => seq)) }
}
