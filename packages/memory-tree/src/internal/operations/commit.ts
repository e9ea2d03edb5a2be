import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { LeafStatus } from "forkleaf/archivist"
import { encodeTermStream } from "../index/termStream.ts"
import { partsOf, replaceParts, saveChunkIds, type StoredPart } from "../sql/leafRows.ts"
import { allLinks, saveLinks } from "../sql/linkRows.ts"
import { exclusively, type Namespace, type Query } from "../sql/Namespace.ts"
import { ancestorsOf, leavesOfSessions, markStale, saveNodes, waitingIn } from "../sql/nodeRows.ts"
import { allTombstones, saveTombstones, tombstonesOf } from "../sql/tombstoneRows.ts"
import { planCommit, type Stored } from "../tree/commitPlan.ts"
import type { Copy, Leaf } from "../tree/leaves.ts"
import { eldersOf } from "../tree/lineage.ts"
import { fromParts, isSamePart, type Part, toParts } from "../tree/parts.ts"
import { nextToSeal } from "../tree/sealing.ts"
import { addToIndex } from "./indexing.ts"
import { rewriteAbove } from "./summaries.ts"

/** What became of one copy. */
export interface Committed {
  readonly status: LeafStatus
  /** Set for the last copy of a commit in each tree that has a full buffer. Its caller seals that tree. */
  readonly toSeal?: { readonly project: string | undefined } | undefined
}

/** The rows to swap so that `stored` holds the leaf's text. Parts that are the same are not read for terms again. */
const partChanges = (
  { node, text }: Leaf,
  stored: ReadonlyArray<StoredPart>,
): {
  readonly leaf: number
  readonly added: ReadonlyArray<StoredPart>
  readonly removed: ReadonlyArray<StoredPart>
} => {
  const storedAt = new Map(stored.map((part) => [part.firstTurn, part]))
  const wanted = toParts(text)
  const kept = new Set(
    wanted.filter((part) => isSamePart(part, storedAt.get(part.firstTurn))).map((part) => part.firstTurn),
  )
  const isChanged = (part: Part): boolean => !kept.has(part.firstTurn)
  const added = wanted
    .filter(isChanged)
    .map((part) => ({ ...part, leaf: node.key, terms: encodeTermStream(part.turns) }))
  return { leaf: node.key, added, removed: stored.filter(isChanged) }
}

const writeLeaves = Effect.fnUntraced(function* (
  db: Namespace,
  leaves: ReadonlyArray<Leaf>,
  storedParts: ReadonlyMap<number, ReadonlyArray<StoredPart>>,
  segmentKey: number,
) {
  const nodes = leaves.map((leaf) => leaf.node)
  const changes = leaves.map((leaf) => partChanges(leaf, storedParts.get(leaf.node.key) ?? []))
  const termsIn = (parts: ReadonlyArray<StoredPart>): ReadonlyArray<Uint8Array> => parts.map((part) => part.terms)
  yield* saveNodes(db, nodes)
  yield* replaceParts(
    db,
    changes.flatMap((change) => change.removed),
    changes.flatMap((change) => change.added),
  )
  yield* addToIndex(
    db,
    changes.map(({ leaf, added, removed }) => ({ leaf, added: termsIn(added), removed: termsIn(removed) })),
    segmentKey,
  )
  const redacted = leaves.flatMap((leaf) => (leaf.isRedacted ? leaf.node : []))
  if (redacted.length > 0) yield* Effect.andThen(rewriteAbove(db, redacted), db.scrubOnClose)
  const grown = leaves.flatMap((leaf) => (leaf.isRedacted ? [] : leaf.node))
  const above = yield* ancestorsOf(db, grown)
  if (above.length > 0) yield* markStale(db, above)
})

/** The tombstones that could keep these copies out, and the links that lead up to them. */
const forgottenAbove = Effect.fnUntraced(function* (
  db: Namespace,
  copies: ReadonlyArray<Copy>,
  leaves: Stored["leaves"],
) {
  const hasNewSubAgent = copies.some((copy) => !leaves.has(copy.sessionId) && eldersOf(copy).length > 0)
  const sessionIds = copies.map((copy) => copy.sessionId)
  const forgotten = yield* hasNewSubAgent ? allTombstones(db) : tombstonesOf(db, sessionIds)
  return { forgotten, links: hasNewSubAgent && forgotten.length > 0 ? yield* allLinks(db) : [] }
})

/** Stores copies of sessions, with their index, in one transaction. */
export const commit = (db: Namespace, copies: ReadonlyArray<Copy>): Query<ReadonlyArray<Committed>> =>
  exclusively(
    db,
    Effect.fnUntraced(function* (nextKey) {
      const now = yield* Clock.currentTimeMillis
      const nodes = yield* leavesOfSessions(
        db,
        copies.map((copy) => copy.sessionId),
      )
      const parts = yield* partsOf(
        db,
        nodes.map((node) => node.key),
      )
      const leaves = new Map(
        nodes.map((node) => [node.sessionId, { node, text: fromParts(parts.get(node.key) ?? []) }]),
      )

      const plan = planCommit(copies, { leaves, ...(yield* forgottenAbove(db, copies, leaves)) }, { nextKey, now })
      if (plan.changed.length > 0) yield* writeLeaves(db, plan.changed, parts, nextKey())
      yield* saveChunkIds(db, plan.chunkIds)
      yield* saveTombstones(db, plan.tombstones)
      yield* saveLinks(db, plan.links)

      const results: Array<Committed> = plan.outcomes.map(({ status }) => ({ status }))
      const lastInTree = new Map(
        plan.outcomes.flatMap(({ leaf, status }, index) => (leaf ? [[leaf.node.project, { index, status }]] : [])),
      )
      for (const [project, { index, status }] of lastInTree) {
        if (nextToSeal(yield* waitingIn(db, project), "none", now).length > 0)
          results[index] = { status, toSeal: { project } }
      }
      return results
    }),
  )
