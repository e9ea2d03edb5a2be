// Every change to a stored session ends in one of two functions: `writeLeaves` if it grew, was corrected, redacted or
// retitled, and `removeLeaves` if it goes. Whatever is derived from a session's words is kept in step there.
import * as Effect from "effect/Effect"
import { gistOf } from "../../text/gist.ts"
import { footprintTerms } from "../index/footprintTerms.ts"
import type { LeafChange } from "../index/segments.ts"
import { encodeTermStream } from "../index/termStream.ts"
import { footprintsOf, saveFootprints } from "../sql/footprintRows.ts"
import { gistText } from "../sql/gistRows.ts"
import { deleteLeafRows, partsOf, replaceParts, type StoredPart } from "../sql/leafRows.ts"
import type { Namespace } from "../sql/Namespace.ts"
import { ancestorsOf, deleteNodes, markStale, saveNodes } from "../sql/nodeRows.ts"
import { deleteVectorsOf } from "../sql/vectorRows.ts"
import { isSameFootprint } from "../tree/footprints.ts"
import { inBatches, type Leaf } from "../tree/leaves.ts"
import { keysOf, type Node } from "../tree/Node.ts"
import { fromParts, isSamePart, type Part, toParts } from "../tree/parts.ts"
import { REDACTION_STEP } from "../tree/sealing.ts"
import { addToIndex, removeFromIndex } from "./indexing.ts"
import { rewriteAbove } from "./summaries.ts"
import { dropStaleVectors } from "./vectors.ts"

/** A leaf, with the rows that hold its words. */
export interface StoredLeaf extends Leaf {
  readonly parts: ReadonlyArray<StoredPart>
}

/** The words and footprints of these leaves. */
export const readLeaves = Effect.fnUntraced(function* (db: Namespace, nodes: ReadonlyArray<Node>) {
  const partsByLeaf = yield* partsOf(db, keysOf(nodes))
  const footprints = yield* footprintsOf(db, keysOf(nodes))
  return nodes.map((node): StoredLeaf => {
    const parts = partsByLeaf.get(node.key) ?? []
    return { node, parts, text: fromParts(parts), footprint: footprints.get(node.key) }
  })
})

/** How a leaf differs from its stored self. */
interface Edit {
  readonly leaf: Leaf
  readonly before: StoredLeaf | undefined
  readonly addedParts: ReadonlyArray<StoredPart>
  readonly removedParts: ReadonlyArray<StoredPart>
  readonly hasOtherFootprint: boolean
}

/** Parts that are the same stay as they are, and are not read for terms again. */
const editOf = (leaf: Leaf, before: StoredLeaf | undefined): Edit => {
  const stored = before?.parts ?? []
  const storedAt = new Map(stored.map((part) => [part.firstTurn, part]))
  const wanted = toParts(leaf.text)
  const kept = new Set(
    wanted.filter((part) => isSamePart(part, storedAt.get(part.firstTurn))).map((part) => part.firstTurn),
  )
  const isChanged = (part: Part): boolean => !kept.has(part.firstTurn)
  return {
    leaf,
    before,
    addedParts: wanted
      .filter(isChanged)
      .map((part) => ({ ...part, leaf: leaf.node.key, terms: encodeTermStream(part.turns) })),
    removedParts: stored.filter(isChanged),
    hasOtherFootprint: !isSameFootprint(leaf.footprint, before?.footprint),
  }
}

const indexChangeOf = ({ leaf, before, addedParts, removedParts, hasOtherFootprint }: Edit): LeafChange => ({
  leaf: leaf.node.key,
  added: {
    streams: addedParts.map((part) => part.terms),
    footprintTerms: hasOtherFootprint ? footprintTerms(leaf.footprint) : [],
  },
  removed: {
    streams: removedParts.map((part) => part.terms),
    footprintTerms: hasOtherFootprint ? footprintTerms(before?.footprint) : [],
  },
})

const rowOf = ({ node, text, isRedacted }: Leaf): Node & { readonly summary: string } => ({
  ...node,
  revision: node.revision + (isRedacted ? REDACTION_STEP : 0),
  summary: gistText(gistOf(text.turns, text.title)),
})

/** Stores leaves in place of their `stored` selves, with the index and the summaries above them. */
export const writeLeaves = Effect.fnUntraced(function* (
  db: Namespace,
  leaves: ReadonlyArray<Leaf>,
  stored: ReadonlyArray<StoredLeaf>,
  nextKey: () => number,
) {
  if (leaves.length === 0) return
  const storedByKey = new Map(stored.map((leaf) => [leaf.node.key, leaf]))
  const edits = leaves.map((leaf) => editOf(leaf, storedByKey.get(leaf.node.key)))

  yield* saveNodes(db, leaves.map(rowOf))
  yield* replaceParts(
    db,
    edits.flatMap((edit) => edit.removedParts),
    edits.flatMap((edit) => edit.addedParts),
  )
  const retraced = edits.filter((edit) => edit.hasOtherFootprint).map((edit) => edit.leaf)
  yield* saveFootprints(
    db,
    new Map(retraced.flatMap(({ node, footprint }) => (footprint ? [[node.key, footprint]] : []))),
  )
  yield* addToIndex(db, edits.map(indexChangeOf), nextKey())
  const rewritten = edits.filter(
    ({ before, addedParts, removedParts }) => before && addedParts.length + removedParts.length > 0,
  )
  yield* dropStaleVectors(
    db,
    rewritten.map((edit) => edit.leaf),
  )

  const redacted = leaves.filter((leaf) => leaf.isRedacted).map((leaf) => leaf.node)
  if (redacted.length > 0) yield* rewriteAbove(db, redacted)
  const reworded = edits.filter(({ leaf, before }) => !leaf.isRedacted && leaf.node.revision !== before?.node.revision)
  yield* markStale(
    db,
    yield* ancestorsOf(
      db,
      reworded.map((edit) => edit.leaf.node),
    ),
  )
})

/** Indexes stored leaves from nothing. A replaced word is otherwise only cancelled, and its hash stays until a merge. */
export const indexAfresh = Effect.fnUntraced(function* (
  db: Namespace,
  nodes: ReadonlyArray<Node>,
  nextKey: () => number,
) {
  yield* removeFromIndex(db, new Set(keysOf(nodes)))
  for (const batch of inBatches(nodes)) {
    const leaves = yield* readLeaves(db, batch)
    yield* addToIndex(
      db,
      leaves.map((leaf) => indexChangeOf(editOf(leaf, undefined))),
      nextKey(),
    )
  }
})

/** Removes leaves from the tables, the index and the summaries above them. */
export const removeLeaves = Effect.fnUntraced(function* (db: Namespace, nodes: ReadonlyArray<Node>) {
  if (nodes.length === 0) return
  yield* deleteNodes(db, nodes)
  yield* deleteLeafRows(db, keysOf(nodes))
  yield* deleteVectorsOf(db, keysOf(nodes))
  yield* removeFromIndex(db, new Set(keysOf(nodes)))
  yield* rewriteAbove(db, nodes)
})
