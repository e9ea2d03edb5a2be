import { clipBytes } from "../../text/clip.ts"
import { digest, type Node } from "./Node.ts"

const BUFFER_TOKENS = 50_000
const BUFFER_LEAVES = 50
const BUFFER_SUMMARIES = 10
const BUFFER_AGE_MS = 7 * 24 * 60 * 60 * 1000
/** The most that a summary's text may have. */
export const SUMMARY_TOKENS = 5_000

/** Which buffers seal although they are not full: none, those that have waited a week, or all. */
export type Flush = "none" | "old" | "all"

/** What the rules of sealing read of a node. */
export type Waiting = Pick<Node, "key" | "level" | "tokens" | "storedAt" | "startedAt" | "endedAt">

/** A leaf's place in time is its end. A summary's is its start, since one session that is resumed moves its end. */
const timeOf = (node: Waiting): number => (node.level === 0 ? node.endedAt : node.startedAt)

/** Nodes of one level, in the order in which summaries group them. */
export const inTimeOrder = <A extends Waiting>(nodes: ReadonlyArray<A>): ReadonlyArray<A> =>
  nodes.toSorted((a, b) => timeOf(a) - timeOf(b) || a.endedAt - b.endedAt || a.key - b.key)

const tokensIn = (nodes: ReadonlyArray<Waiting>): number => nodes.reduce((sum, node) => sum + node.tokens, 0)

const isFull = (nodes: ReadonlyArray<Waiting>): boolean =>
  nodes[0]?.level === 0
    ? nodes.length >= BUFFER_LEAVES || tokensIn(nodes) >= BUFFER_TOKENS
    : nodes.length >= BUFFER_SUMMARIES

/** The groups of one tree's frontier to seal next: all that are due on the lowest level that has any, oldest first. */
export const groupsToSeal = <A extends Waiting>(
  frontier: ReadonlyArray<A>,
  flush: Flush,
  now: number,
): ReadonlyArray<ReadonlyArray<A>> => {
  const levels = [...new Set(frontier.map((node) => node.level))].sort((a, b) => a - b)
  for (const level of levels) {
    const groups: Array<ReadonlyArray<A>> = []
    let buffer: Array<A> = []
    for (const node of inTimeOrder(frontier.filter((node) => node.level === level))) {
      buffer.push(node)
      if (!isFull(buffer)) continue
      groups.push(buffer)
      buffer = []
    }
    if (groups.length > 0) return groups
    const isDue = flush === "all" || (flush === "old" && buffer.some((node) => now - node.storedAt > BUFFER_AGE_MS))
    // A summary of one summary would say nothing new, and could be flushed for ever.
    if (isDue && (level === 0 || buffer.length > 1)) return [buffer]
  }
  return []
}

/** The leaves of one tree's frontier that belong to a period which is already sealed. */
export const lateLeaves = <A extends Waiting>(frontier: ReadonlyArray<A>): ReadonlyArray<A> => {
  const summaries = frontier.filter((node) => node.level > 0)
  const sealedUntil = summaries.reduce((latest, summary) => Math.max(latest, summary.endedAt), -Infinity)
  return frontier.filter((node) => node.level === 0 && node.endedAt < sealedUntil)
}

/** A summary's children in time order, halved for as long as a group would be full even without its largest. */
export const splitToFit = <A extends Waiting>(children: ReadonlyArray<A>): ReadonlyArray<ReadonlyArray<A>> => {
  const withoutLargest = children.toSorted((a, b) => b.tokens - a.tokens).slice(1)
  if (!isFull(withoutLargest)) return [children]
  const half = children.length >> 1
  return [...splitToFit(children.slice(0, half)), ...splitToFit(children.slice(half))]
}

/** A summary's text, cut to `SUMMARY_TOKENS`. */
export const withinBudget = (text: string): string => clipBytes(text, SUMMARY_TOKENS * 4)

/** The period that these children cover, and their number. */
export const extentOf = (children: ReadonlyArray<Node>): Pick<Node, "startedAt" | "endedAt" | "size"> => ({
  startedAt: Math.min(...children.map((child) => child.startedAt)),
  endedAt: Math.max(...children.map((child) => child.endedAt)),
  size: children.length,
})

/** A new summary's row, which has no words yet. */
export const blankSummary = (children: ReadonlyArray<Node>, key: number, now: number): Node => ({
  ...extentOf(children),
  title: "",
  tokens: 0,
  key,
  id: `summary:${digest([key, children.map((child) => child.id)]).slice(0, 16)}`,
  parentId: undefined,
  project: children[0]?.project,
  level: (children[0]?.level ?? 0) + 1,
  storedAt: now,
  revision: 0,
  stale: false,
  summariser: undefined,
  sessionId: undefined,
  parentSessionId: undefined,
  source: undefined,
})

/** What a leaf's revision gains when it is redacted. Growth adds 1, and if that ever adds up to this, no harm is done. */
export const REDACTION_STEP = 1000

/**
 * Whether a summary of `read` may be kept now that the children are `current`. A leaf that grew only makes it stale.
 * A child that is gone or redacted, or a lower summary that changed, may mean forgotten words, so the text is thrown away.
 */
export const freshnessOf = (
  read: ReadonlyArray<Node>,
  current: ReadonlyArray<Node>,
): "fresh" | "stale" | "unusable" => {
  const byKey = new Map(current.map((node) => [node.key, node]))
  let isStale = false
  for (const child of read) {
    const now = byKey.get(child.key)
    if (now?.id !== child.id || now.parentId !== child.parentId || now.project !== child.project) return "unusable"
    const hasChanged = now.revision !== child.revision
    const mayHaveLostWords = child.level > 0 ? hasChanged : now.revision >= child.revision + REDACTION_STEP
    if (mayHaveLostWords) return "unusable"
    if (hasChanged || now.stale) isStale = true
  }
  return isStale ? "stale" : "fresh"
}
