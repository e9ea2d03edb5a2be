// What a runner reads from a context to decide its next step. All of it is pure.
import * as Schema from "effect/Schema"
import type { AgentContext, Block, Entry, ToolUseBlock } from "forkleaf/core"
import { isText, isToolUse } from "#core/context/Block"
import { pairToolCalls } from "#core/context/pairing"
import { isPaused } from "#core/context/usage"

/** A keeper is born with its parent's entries. Their calls and messages are not its own to answer. */
export const ownEntries = ({ transcript, inherited }: AgentContext): ReadonlyArray<Entry> =>
  transcript.filter(({ seq }) => seq > (inherited?.through ?? -1))

/** The agent's answer, if its last entry is a model's finished turn without calls. */
export const answerOf = (context: AgentContext): string | undefined => {
  const last = ownEntries(context).at(-1)
  if (last?.kind !== "model" || isPaused(last) || last.content.some(isToolUse)) return undefined
  return textIn(last.content)
}

export const textIn = (blocks: ReadonlyArray<Block>): string =>
  blocks
    .filter(isText)
    .map(({ text }) => text)
    .join("\n\n")

const Request = Schema.Struct({
  /** The commit of the record that the prompt was made from. */
  commit: Schema.String,
  /** A digest of what the run added to that prompt: its tools, and the form of the answer. */
  setup: Schema.String,
  /** Its size by our own estimate, to compare with what the provider counted. */
  estimate: Schema.Finite,
})
/** What a run notes of each request, in the `usage` of the entry that answers it. */
export type Request = typeof Request.Type

const hasRequest = Schema.is(Schema.Struct({ request: Request }))

export const requestOf = (entry: Entry | undefined): Request | undefined =>
  entry?.kind === "model" && hasRequest(entry.usage) ? entry.usage.request : undefined

const Approval = Schema.Struct({
  type: Schema.Literal("tool_approval"),
  tool_use_id: Schema.String,
  state: Schema.Literals(["approved", "started"]),
})
type ApprovalState = typeof Approval.Type.state

/** The entry that notes how far an approved call has got. No prompt shows it. */
export const approvalEntry = (id: string, state: ApprovalState): { kind: "tool"; content: ReadonlyArray<Block> } => ({
  kind: "tool",
  content: [{ type: "tool_approval", tool_use_id: id, state }],
})

const isApproval = Schema.is(Approval)

/** Only a tool entry can approve, so a model cannot. Providers reuse ids, so it must come after the call. */
const approvalOf = (id: string, later: ReadonlyArray<Entry>): ApprovalState | undefined => {
  const blocks: ReadonlyArray<unknown> = later.flatMap((entry) => (entry.kind === "tool" ? entry.content : []))
  return blocks.filter(isApproval).findLast(({ tool_use_id }) => tool_use_id === id)?.state
}

export interface OpenCall {
  readonly block: ToolUseBlock
  /** The same at every attempt, and unlike any other call's, though ids and entry numbers are reused. */
  readonly key: string
  readonly approval: ApprovalState | undefined
}

export const openCallsOf = (context: AgentContext): ReadonlyArray<OpenCall> => {
  if (context.pending.length === 0) return []
  const entries = ownEntries(context)
  const calls = pairToolCalls(entries).calls.filter(({ result }) => result === undefined)
  return calls.map(({ call: { block, at } }) => {
    const request = requestOf(entries[at])
    const key = JSON.stringify([entries[at]?.seq, block.id, block.input, ...(request ? [request.commit] : [])])
    return { block, key, approval: approvalOf(block.id, entries.slice(at + 1)) }
  })
}

/** Some providers give every call the same id. An approval must name one call and no other. */
export const withNewIds = (blocks: ReadonlyArray<Block>, { transcript }: AgentContext): ReadonlyArray<Block> => {
  const earlier = transcript.flatMap((entry) => (entry.kind === "model" ? entry.content.filter(isToolUse) : []))
  const taken = new Set(earlier.map(({ id }) => id))
  return blocks.map((block) => {
    if (!isToolUse(block)) return block
    let id = block.id
    for (let number = taken.size; taken.has(id); number++) id = `${block.id}_${number}`
    taken.add(id)
    return { ...block, id }
  })
}
