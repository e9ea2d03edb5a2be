import * as DateTime from "effect/DateTime"
import { composeConversationMd, type Footprint } from "forkleaf/core"
import { estimateTokens, type LeafMeta, type LeafStatus } from "#archivist/TreeLeafSink"
import { opening } from "../../text/clip.ts"
import { TITLE_BYTES, titleOfTurns } from "../../text/gist.ts"
import { correct } from "./correction.ts"
import { growFootprint, isSameFootprint, mapFootprint } from "./footprints.ts"
import { grow, type Growth } from "./growth.ts"
import type { Node } from "./Node.ts"
import type { LeafText } from "./parts.ts"
import { reread, withoutTurnsOf } from "./rereading.ts"
import { isSameTurn, type StoredTurn, toStored } from "./StoredTurn.ts"
import { differInRedaction, saferOf } from "./wording.ts"

/** One state of a session, as it comes to be archived. A later copy of the same session may have more turns. */
export type SessionSnapshot = Omit<LeafMeta, "tokenCount">

/** A stored session: its row in the tree, its words, and what it did. */
export interface Leaf {
  readonly node: Node
  readonly text: LeafText
  readonly footprint: Footprint | undefined
  /** Words that are stored have given way to redacted ones. */
  readonly isRedacted?: boolean | undefined
}

/** The size of a leaf with these turns. */
export const tokensOf = (turns: ReadonlyArray<StoredTurn>): number => estimateTokens(composeConversationMd(turns))

const titleOf = ({ title, turns }: LeafText): string =>
  /\S/.test(title) ? opening(title, TITLE_BYTES * 4) : titleOfTurns(turns)

const emptyLeaf = (copy: SessionSnapshot, key: number, now: number): Leaf => ({
  text: { title: "", turns: [] },
  footprint: undefined,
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

/** A leaf's node, as it has to be for these words. */
export const describeLeaf = (node: Node, text: LeafText): Node => ({
  ...node,
  title: titleOf(text),
  tokens: tokensOf(text.turns),
  size: text.turns.length,
  revision: node.revision + 1,
})

/** The title that a session has after a copy, and whether the stored one gave way to a redacted one. */
const titleAfter = (
  stored: string,
  given: string,
  isCurrent: boolean,
): { readonly title: string; readonly isRedacted: boolean } => {
  if (!differInRedaction(stored, given))
    return { title: isCurrent ? given || stored : stored || given, isRedacted: false }
  const title = saferOf(stored, given)
  return { title, isRedacted: title !== stored }
}

/** When a session began and ended, after a copy. */
const timesAfter = (node: Node, copy: SessionSnapshot, growth: Growth): Pick<Node, "startedAt" | "endedAt"> => {
  const ofTurns = growth.turns.flatMap((turn) => turn.time ?? [])
  const known = node.size > 0 ? [node.startedAt, node.endedAt] : []
  const ofCopy = DateTime.toEpochMillis(copy.timestamp)
  // Redacting or correcting a session does not make it a recent one.
  const isCorrection = copy.replaces !== undefined || (copy.log !== undefined && ofTurns.length === growth.turns.length)
  if (isCorrection && node.size > 0) return spanOf(growth.changed && ofTurns.length > 0 ? ofTurns : known)
  const hasNewWords = growth.turns.length > node.size || (growth.changed && !growth.isRedacted)
  return spanOf(hasNewWords ? [...known, ...ofTurns, ofCopy] : known)
}

const spanOf = (times: ReadonlyArray<number>): Pick<Node, "startedAt" | "endedAt"> => ({
  startedAt: times.reduce((a, b) => Math.min(a, b), Infinity),
  endedAt: times.reduce((a, b) => Math.max(a, b), -Infinity),
})

/** What a commit knows beside its copies and their leaves. */
export interface Circumstances {
  readonly nextKey: () => number
  readonly now: number
  /** The leaves up to this key were stored by an earlier release. */
  readonly upgradedAtKey: number
}

const growthOf = (
  { node, text: { turns: stored } }: Leaf,
  { turns, replaces, log }: SessionSnapshot,
  upgradedAtKey: number,
): Growth => {
  const given = turns.map(toStored)
  if (replaces !== undefined) return correct(stored, given, replaces)
  const history = { isOfEarlierRelease: node.key <= upgradedAtKey, hasParent: node.parentSessionId !== undefined }
  return log === undefined ? grow(stored, given) : reread(stored, given, log, history)
}

/** A session's leaf after one more copy of it. It is the same object if nothing changed. */
export const withCopy = (
  stored: Leaf | undefined,
  copy: SessionSnapshot,
  { nextKey, now, upgradedAtKey }: Circumstances,
): { readonly leaf: Leaf; readonly status: LeafStatus } => {
  const before = stored ?? emptyLeaf(copy, nextKey(), now)
  const growth = growthOf(before, copy, upgradedAtKey)
  const titled = titleAfter(before.text.title, copy.title ?? "", growth.isCurrent)
  const traced = growFootprint(before.footprint, copy.footprint, growth.isCurrent)
  const correctedParent = (copy.replaces ?? copy.log) && copy.parentSessionId
  const parentSessionId = correctedParent ?? before.node.parentSessionId ?? copy.parentSessionId
  const status = statusOf(before, growth)

  const hasOtherWords = growth.changed || titled.title !== before.text.title
  const isSame = !hasOtherWords && isSameFootprint(traced.footprint, before.footprint)
  if (isSame && parentSessionId === before.node.parentSessionId) return { leaf: before, status }

  const text = { title: titled.title, turns: growth.turns }
  const node = {
    ...(hasOtherWords ? describeLeaf(before.node, text) : before.node),
    ...timesAfter(before.node, copy, growth),
    parentSessionId,
    source: before.node.source ?? copy.source,
  }
  const isRedacted = [before, growth, titled, traced].some((part) => part.isRedacted)
  return { leaf: { node, text, footprint: traced.footprint, isRedacted }, status }
}

/** A leaf without the turns that an earlier reader gave it, and that belong to this copy of another session. */
export const withoutCopy = (leaf: Leaf, copy: SessionSnapshot): Leaf => {
  const turns = withoutTurnsOf(leaf.text.turns, copy.turns.map(toStored))
  if (turns.length === leaf.text.turns.length) return leaf
  const text = { ...leaf.text, turns }
  const times = turns.flatMap((turn) => turn.time ?? [])
  return { ...leaf, text, node: { ...describeLeaf(leaf.node, text), ...(times.length > 0 && spanOf(times)) } }
}

const statusOf = (before: Leaf, { turns, changed }: Growth): LeafStatus => {
  if (turns.length === 0) return "empty"
  if (before.text.turns.length === 0) return "added"
  return changed ? "updated" : "unchanged"
}

/** A copy with some secrets hidden in all its words. */
export const hiddenInCopy = (copy: SessionSnapshot, hide: (text: string) => string): SessionSnapshot => ({
  ...copy,
  title: copy.title && hide(copy.title),
  turns: copy.turns.map((turn) => ({ ...turn, role: hide(turn.role), content: hide(turn.content) })),
  footprint: copy.footprint && mapFootprint(copy.footprint, hide),
})

/** A leaf with some secrets hidden in all its words. It is the same object if it had none of them. */
export const hiddenInLeaf = (leaf: Leaf, hide: (text: string) => string): Leaf => {
  const title = hide(leaf.text.title)
  const turns = leaf.text.turns.map((turn) => ({ ...turn, role: hide(turn.role), content: hide(turn.content) }))
  const footprint = leaf.footprint && mapFootprint(leaf.footprint, hide)
  const hasSameWords = title === leaf.text.title && turns.every((turn, at) => isSameTurn(turn, leaf.text.turns[at]))
  if (hasSameWords && isSameFootprint(footprint, leaf.footprint)) return leaf
  return { node: describeLeaf(leaf.node, { title, turns }), text: { title, turns }, footprint, isRedacted: true }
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
