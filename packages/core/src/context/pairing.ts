import { isToolResult, isToolUse, type ToolResultBlock, type ToolUseBlock } from "./Block.ts"
import type { Entry } from "./Entry.ts"

/** A block, and the index of the entry that holds it. */
interface Located<B> {
  readonly block: B
  readonly at: number
}

/** A call and its result, each with the index of its entry. */
export interface ToolCall {
  readonly call: Located<ToolUseBlock>
  /** Missing while the call is open. */
  readonly result?: Located<ToolResultBlock>
}

/** A transcript's calls in their order, each with its result if it has one. */
export interface Pairing {
  readonly calls: ReadonlyArray<ToolCall>
  /** The results that answer no call. */
  readonly orphans: ReadonlyArray<Located<ToolResultBlock>>
}

/**
 * Matches the calls in model entries with the results in later tool entries, and with those marked `resolved`. Some
 * providers reuse ids, so a result answers the newest entry that has an open call of its id.
 */
export const pairToolCalls = (entries: ReadonlyArray<Entry>): Pairing => {
  type Slot = { -readonly [K in keyof ToolCall]: ToolCall[K] }
  const calls: Array<Slot> = []
  const orphans: Array<Located<ToolResultBlock>> = []
  const open = new Map<string, Array<Slot>>()
  for (const [at, entry] of entries.entries()) {
    if (entry.kind === "message") continue
    const calling = entry.kind === "model" ? entry.content.filter(isToolUse) : []
    const made = calling.map((block): Slot => ({ call: { block, at } }))
    for (const slot of made) calls.push(slot)
    // Reversed, so that calls of one id within one entry are answered in their order.
    for (const slot of made.toReversed()) {
      const stack = open.get(slot.call.block.id) ?? []
      stack.push(slot)
      open.set(slot.call.block.id, stack)
    }
    for (const block of entry.content.filter(isToolResult)) {
      const slot = entry.kind === "tool" || block.resolved === true ? open.get(block.tool_use_id)?.pop() : undefined
      if (slot === undefined) orphans.push({ block, at })
      else slot.result = { block, at }
    }
  }
  return { calls, orphans }
}
