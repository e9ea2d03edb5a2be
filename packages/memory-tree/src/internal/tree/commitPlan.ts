import type { LeafStatus } from "forkleaf/archivist"
import { ancestorsOf } from "#core/rules"
import { type Copy, type Leaf, withCopy } from "./leaves.ts"
import { descendantsOf, distinctKin, type Kin } from "./lineage.ts"
import type { Node, Tombstone } from "./Node.ts"

/** All that one commit has to write. */
export interface CommitPlan {
  /** For each copy in turn: its status, and its leaf if it has one. */
  readonly outcomes: ReadonlyArray<{ readonly status: LeafStatus; readonly leaf?: Leaf | undefined }>
  readonly changed: ReadonlyArray<Leaf>
  /** The leaves that a correction has left with no turns. */
  readonly emptied: ReadonlyArray<Node>
  readonly chunkIds: ReadonlyMap<string, number>
  /** For sub-agents first seen after an ancestor was forgotten, so that their own sub-agents stay out too. */
  readonly tombstones: ReadonlyArray<Tombstone>
  /** Sub-agents that have no turns, and whose id does not tell their parent. */
  readonly links: ReadonlyArray<Kin>
}

/** What the store holds that bears on some copies. */
export interface Stored {
  readonly leaves: ReadonlyMap<string | undefined, Leaf>
  readonly forgotten: ReadonlyArray<Tombstone>
  readonly links: ReadonlyArray<Kin>
}

const needsLink = ({ sessionId, parentSessionId }: Kin): boolean =>
  parentSessionId !== undefined && !ancestorsOf(sessionId).includes(parentSessionId)

/** What archiving these copies, one after another, does to the sessions that they name. */
export const planCommit = (
  copies: ReadonlyArray<Copy>,
  stored: Stored,
  fresh: { readonly nextKey: () => number; readonly now: number },
): CommitPlan => {
  const leaves = new Map(stored.leaves)
  const newcomers = distinctKin([...copies, ...stored.links]).filter((kin) => !leaves.has(kin.sessionId))
  const tombstones = descendantsOf(stored.forgotten, newcomers)
  const forgotten = new Set([...stored.forgotten, ...tombstones].map((tombstone) => tombstone.sessionId))
  const chunkIds = new Map<string, number>()
  const outcomes = copies.map((copy): CommitPlan["outcomes"][number] => {
    const before = leaves.get(copy.sessionId)
    if (forgotten.has(copy.sessionId)) return { status: "forgotten" }
    const saysNothing = copy.turns.length === 0 && (copy.replaces === undefined || before === undefined)
    const outcome = saysNothing ? ({ status: "empty", leaf: before } as const) : withCopy(before, copy, fresh)
    if (outcome.leaf !== undefined) {
      leaves.set(copy.sessionId, outcome.leaf)
      chunkIds.set(copy.chunkId, outcome.leaf.node.key)
    }
    return outcome
  })
  const touched = [...leaves].filter(([id, leaf]) => leaf !== stored.leaves.get(id)).map(([, leaf]) => leaf)
  const changed = touched.filter((leaf) => leaf.node.size > 0)
  const emptied = touched.flatMap(({ node }) => (node.size === 0 ? node : []))
  const links = copies.filter((copy) => copy.turns.length === 0 && needsLink(copy))
  return { outcomes, changed, emptied, chunkIds, tombstones, links }
}
