// What a runner reads from a context to decide its next step.
import { type AgentContext, type Entry, type ToolUseBlock } from "forkleaf/core"
import { pairToolCalls } from "#core/context/pairing"

/** A keeper is born with its parent's entries. Their calls and messages are not its own to answer. */
export const ownEntries = ({ transcript, inherited }: AgentContext): ReadonlyArray<Entry> =>
  transcript.filter(({ seq }) => seq > (inherited?.through ?? -1))

export interface OpenCall {
  readonly block: ToolUseBlock
  /** The same at every attempt, and unlike any other call's, though providers reuse ids. */
  readonly key: string
}

export const openCallsOf = (context: AgentContext): ReadonlyArray<OpenCall> => {
  const entries = ownEntries(context)
  const calls = pairToolCalls(entries).calls.filter(({ result }) => result === undefined)
  return calls.map(({ call: { block, at } }) => ({
    block,
    key: JSON.stringify([entries[at]?.seq, block.id, block.input]),
  }))
}

/** The agent's answer, if a model's output without calls is its last entry. */
export const answerOf = (context: AgentContext): string | undefined => {
  const last = ownEntries(context).at(-1)
  if (last?.kind !== "model" || last.content.some(({ type }) => type === "tool_use")) return undefined
  return last.content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n\n")
}
