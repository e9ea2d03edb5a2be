import { estimateTokens } from "forkleaf/archivist"
import { clipBytes, opening } from "../../text/clip.ts"
import { TITLE_BYTES } from "./leaves.ts"
import { digest, type Node, oldestFirst } from "./Node.ts"

const BUFFER_TOKENS = 50_000
const BUFFER_LEAVES = 50
const BUFFER_SUMMARIES = 10
const BUFFER_AGE_MS = 7 * 24 * 60 * 60 * 1000
/** The most that a summary's text may have. */
export const SUMMARY_TOKENS = 5_000

/** Which buffers seal although they are not full: none, those that have waited a week, or all. */
export type Flush = "none" | "old" | "all"

type Waiting = Pick<Node, "key" | "level" | "tokens" | "storedAt">

/** How many of a buffer's nodes, oldest first, make it full. Zero if they do not. */
const fullAt = (buffer: ReadonlyArray<Waiting>, level: number): number => {
  if (level > 0) return buffer.length >= BUFFER_SUMMARIES ? BUFFER_SUMMARIES : 0
  let tokens = 0
  return buffer.findIndex((leaf, index) => (tokens += leaf.tokens) >= BUFFER_TOKENS || index + 1 >= BUFFER_LEAVES) + 1
}

/** The nodes of one tree's frontier to seal next, from the lowest level up. Empty when nothing is due. */
export const nextToSeal = <A extends Waiting>(
  frontier: ReadonlyArray<A>,
  flush: Flush,
  now: number,
): ReadonlyArray<A> => {
  const levels = [...new Set(frontier.map((node) => node.level))].sort((a, b) => a - b)
  for (const level of levels) {
    const buffer = frontier.filter((node) => node.level === level).sort((a, b) => a.key - b.key)
    const count = fullAt(buffer, level)
    if (count > 0) return buffer.slice(0, count)
    const isDue = flush === "all" || (flush === "old" && buffer.some((node) => now - node.storedAt > BUFFER_AGE_MS))
    // A summary of one summary would say nothing new, and could be flushed for ever.
    if (isDue && (level === 0 || buffer.length > 1)) return buffer
  }
  return []
}

/** A summary's text, cut to `SUMMARY_TOKENS`. */
export const withinBudget = (text: string): string => clipBytes(text, SUMMARY_TOKENS * 4)

/** The first, middle and last of the children's own titles. */
const titleOver = (children: ReadonlyArray<Node>): string => {
  const titles = [
    ...new Set(
      children
        .toSorted(oldestFirst)
        .map((child) => child.title)
        .filter(Boolean),
    ),
  ]
  const picks = [...new Set([0, titles.length >> 1, titles.length - 1])].flatMap((index) => titles[index] ?? [])
  return picks.map((title) => opening(title.split(" · ")[0] ?? "", Math.floor(TITLE_BYTES / picks.length))).join(" · ")
}

/** What a summary's row says of its children and its text. */
export const describeSummary = (
  children: ReadonlyArray<Node>,
  text: string,
): Pick<Node, "title" | "startedAt" | "endedAt" | "size" | "tokens"> => ({
  title: titleOver(children),
  startedAt: Math.min(...children.map((child) => child.startedAt)),
  endedAt: Math.max(...children.map((child) => child.endedAt)),
  size: children.length,
  tokens: estimateTokens(text),
})

/** A new summary's row, but for what `describeSummary` gives. */
export const blankSummary = (children: ReadonlyArray<Node>, key: number, now: number): Node => ({
  ...describeSummary(children, ""),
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

/**
 * Whether a summary of `read` may be kept now that the children are `current`. A leaf that grew only makes it stale.
 * A child that is gone, or a lower summary that changed, may mean forgotten words, so the text is thrown away.
 */
export const freshnessOf = (
  read: ReadonlyArray<Node>,
  current: ReadonlyArray<Node>,
): "fresh" | "stale" | "unusable" => {
  const byKey = new Map(current.map((node) => [node.key, node]))
  let isStale = false
  for (const child of read) {
    const now = byKey.get(child.key)
    if (now?.id !== child.id || now.parentId !== child.parentId) return "unusable"
    const hasChanged = now.revision !== child.revision
    if (hasChanged && child.level > 0) return "unusable"
    if (hasChanged || now.stale) isStale = true
  }
  return isStale ? "stale" : "fresh"
}
