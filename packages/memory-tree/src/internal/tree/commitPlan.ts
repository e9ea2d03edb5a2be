import type { LeafStatus } from "forkleaf/archivist"
import { ancestorsOf } from "#core/family/agentId"
import { grow } from "./growth.ts"
import { type Circumstances, type SessionSnapshot, type Leaf, withCopy, withoutCopy } from "./leaves.ts"
import type { ParentLink } from "./lineage.ts"
import { hashIn, openingOf } from "./madeIds.ts"
import type { Node } from "./Node.ts"
import { toStored } from "./StoredTurn.ts"

/** All that one commit has to write. */
export interface CommitPlan {
  /** For each copy in turn: its status, and its leaf if it has one. */
  readonly outcomes: ReadonlyArray<{ readonly status: LeafStatus; readonly leaf?: Leaf | undefined }>
  readonly changed: ReadonlyArray<Leaf>
  /** The leaves that a correction has left with no turns. */
  readonly emptied: ReadonlyArray<Node>
  /** The further names by which leaves are found. */
  readonly chunkIds: ReadonlyMap<string, number>
  /** Sub-agents that have no turns, and whose id does not tell their parent. */
  readonly links: ReadonlyArray<ParentLink>
}

/** What the store holds that bears on some copies. */
export interface Stored {
  readonly leaves: ReadonlyArray<Leaf>
  /** For the `openingOf` a copy that is not stored under its id: the key of a leaf that opens the same. */
  readonly openings: ReadonlyMap<string, number>
}

const needsLink = ({ sessionId, parentSessionId }: ParentLink): boolean =>
  parentSessionId !== undefined && !ancestorsOf(sessionId).includes(parentSessionId)

/** A leaf under the id that it has from now on, if the copy is the same conversation at another point of its first reply. */
const asSameSession = (leaf: Leaf, copy: SessionSnapshot): Leaf | undefined => {
  if (hashIn(leaf.node.sessionId ?? "") === hashIn(copy.sessionId)) return undefined
  const { turns, lacking, changed } = grow(leaf.text.turns, copy.turns.map(toStored))
  if (lacking.size === 0 && changed) return { ...leaf, node: { ...leaf.node, sessionId: copy.sessionId } }
  return turns.length === leaf.text.turns.length ? leaf : undefined
}

/** What archiving these copies, one after another, does to their sessions. One that stays out is just its status. */
export const planCommit = (
  copies: ReadonlyArray<SessionSnapshot | LeafStatus>,
  stored: Stored,
  circumstances: Circumstances,
): CommitPlan => {
  const leaves = new Map(stored.leaves.map((leaf) => [leaf.node.key, leaf]))
  const keys = new Map(stored.leaves.map(({ node }) => [node.sessionId, node.key]))
  const leafAt = (key: number | undefined): Leaf | undefined => (key === undefined ? undefined : leaves.get(key))
  const isInCommit = new Set(copies.map((copy) => typeof copy !== "string" && copy.sessionId))
  const chunkIds = new Map<string, number>()
  const links: Array<ParentLink> = []

  /** A session that has a copy of its own here is another conversation, however alike the two begin. */
  const underOtherId = (copy: SessionSnapshot, opening: string | undefined): Leaf | undefined => {
    const alike = opening === undefined ? undefined : leafAt(stored.openings.get(opening))
    const { sessionId = "", key } = alike?.node ?? {}
    const same = alike && !isInCommit.has(sessionId) ? asSameSession(alike, copy) : undefined
    if (same !== undefined && key !== undefined) chunkIds.set(sessionId, key)
    return same
  }

  const outcomes = copies.map((copy): CommitPlan["outcomes"][number] => {
    if (typeof copy === "string") return { status: copy }
    const former = copy.log?.formerSessionId === undefined ? undefined : leafAt(keys.get(copy.log.formerSessionId))
    if (former !== undefined) leaves.set(former.node.key, withoutCopy(former, copy))
    if (copy.turns.length === 0 && needsLink(copy)) links.push(copy)

    const opening = openingOf(copy)
    const before = leafAt(keys.get(copy.sessionId)) ?? underOtherId(copy, opening)
    const mayCorrect = before !== undefined && (copy.replaces ?? copy.log) !== undefined
    const saysNothing = copy.turns.length === 0 && !mayCorrect
    const outcome = saysNothing ? ({ status: "empty", leaf: before } as const) : withCopy(before, copy, circumstances)
    if (outcome.leaf === undefined) return outcome
    const { key, sessionId } = outcome.leaf.node
    leaves.set(key, outcome.leaf)
    keys.set(sessionId, key)
    chunkIds.set(copy.chunkId, key)
    if (opening !== undefined && !chunkIds.has(opening)) chunkIds.set(opening, key)
    return outcome
  })

  const untouched = new Set(stored.leaves)
  const touched = [...leaves.values()].filter((leaf) => !untouched.has(leaf))
  const changed = touched.filter((leaf) => leaf.node.size > 0)
  const emptied = touched.flatMap(({ node }) => (node.size === 0 ? node : []))
  return { outcomes, changed, emptied, chunkIds, links }
}
