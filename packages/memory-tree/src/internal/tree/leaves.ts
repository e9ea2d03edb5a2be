import * as DateTime from "effect/DateTime"
import { estimateTokens, type LeafMeta, type LeafStatus } from "forkleaf/archivist"
import { composeConversationMd } from "forkleaf/core"
import { opening } from "../../text/clip.ts"
import { grow } from "./growth.ts"
import type { Node } from "./Node.ts"
import type { LeafText } from "./parts.ts"
import { type StoredTurn, toStored } from "./StoredTurn.ts"
import { differInRedaction, redacted } from "./wording.ts"

/** One state of a session, as it comes to be archived. A later copy of the same session may have more turns. */
export type Copy = Omit<LeafMeta, "tokenCount">

/** A stored session: its row in the tree, and its words. */
export interface Leaf {
  readonly node: Node
  readonly text: LeafText
  /** Words that are stored have given way to redacted ones. */
  readonly isRedacted?: boolean | undefined
}

/** The length of a title that we make. One that is given may be four times as long. */
export const TITLE_BYTES = 100

/** The size of a leaf with these turns. */
export const tokensOf = (turns: ReadonlyArray<StoredTurn>): number => estimateTokens(composeConversationMd(turns))

/** The title that was given, else how the conversation opens. */
const titleOf = ({ title, turns }: LeafText): string => {
  const said = turns.filter((turn) => /\S/.test(turn.content))
  const first = said.find((turn) => turn.role === "user") ?? said.find((turn) => turn.role !== "system") ?? said[0]
  return /\S/.test(title) ? opening(title, TITLE_BYTES * 4) : opening(first?.content ?? "", TITLE_BYTES)
}

const emptyLeaf = (copy: Copy, key: number, now: number): Leaf => ({
  text: { title: "", turns: [] },
  node: {
    key,
    id: copy.chunkId,
    parentId: undefined,
    project: copy.project,
    level: 0,
    title: "",
    startedAt: Infinity,
    endedAt: -Infinity,
    storedAt: now,
    tokens: 0,
    size: 0,
    revision: 0,
    stale: false,
    summariser: undefined,
    sessionId: copy.sessionId,
    parentSessionId: undefined,
    source: undefined,
  },
})

/** A session's leaf after one more copy of it, which has turns. It is the same object if nothing changed. */
export const withCopy = (
  stored: Leaf | undefined,
  copy: Copy,
  fresh: { readonly nextKey: () => number; readonly now: number },
): { readonly leaf: Leaf; readonly status: LeafStatus } => {
  const before = stored ?? emptyLeaf(copy, fresh.nextKey(), fresh.now)
  const { node } = before
  const growth = grow(before.text.turns, copy.turns.map(toStored))
  const { turns, changed, isCurrent } = growth
  const [storedTitle, givenTitle] = [before.text.title, copy.title ?? ""]
  const isSameTitle = differInRedaction(storedTitle, givenTitle)
  const newerTitle = isCurrent ? givenTitle || storedTitle : storedTitle || givenTitle
  const title = isSameTitle ? redacted(givenTitle) : newerTitle
  const parentSessionId = node.parentSessionId ?? copy.parentSessionId
  const status = stored === undefined ? "added" : changed ? "updated" : "unchanged"
  if (!changed && title === before.text.title && parentSessionId === node.parentSessionId)
    return { leaf: before, status }

  // Redacting a session does not make it a recent one.
  const hasNewWords = turns.length > node.size || (changed && !growth.isRedacted)
  const times = hasNewWords ? [DateTime.toEpochMillis(copy.timestamp), ...turns.flatMap((turn) => turn.time ?? [])] : []
  const text = { title, turns }
  const grown: Node = {
    ...node,
    title: titleOf(text),
    startedAt: times.reduce((a, b) => Math.min(a, b), node.startedAt),
    endedAt: times.reduce((a, b) => Math.max(a, b), node.endedAt),
    tokens: tokensOf(turns),
    size: turns.length,
    revision: node.revision + 1,
    parentSessionId,
    source: node.source ?? copy.source,
  }
  const isRedacted = before.isRedacted || growth.isRedacted || (isSameTitle && title !== storedTitle)
  return { leaf: { node: grown, text, isRedacted }, status }
}

const BATCH_TOKENS = 250_000
/** What a leaf weighs beside its words, so that a batch of tiny ones is bounded too. */
const ROW_TOKENS = 500

/** The leaves among these nodes, in groups whose text fits in memory at once. */
export const inBatches = (nodes: ReadonlyArray<Node>): ReadonlyArray<ReadonlyArray<Node>> => {
  const batches: Array<Array<Node>> = []
  let tokens = Infinity
  for (const leaf of nodes.filter((node) => node.level === 0)) {
    tokens += leaf.tokens + ROW_TOKENS
    if (tokens > BATCH_TOKENS) {
      batches.push([])
      tokens = leaf.tokens
    }
    batches.at(-1)?.push(leaf)
  }
  return batches
}
