// Keeps a leaf's vectors true to its words. It runs in the transaction that changes either.
import * as Effect from "effect/Effect"
import { stampedPassages, type StoredVector, without } from "../meaning/stamps.ts"
import { centresOf, isReadable, type Vector } from "../meaning/vectors.ts"
import { textOf } from "../sql/leafRows.ts"
import { exclusively, type Namespace } from "../sql/Namespace.ts"
import {
  completeAmong,
  deleteModel,
  leavesWithVectors,
  markComplete,
  modelOf,
  replaceCentres,
  replaceVectors,
  storedCentresOf,
  type StoredModel,
  vectorsOf,
} from "../sql/vectorRows.ts"
import { nameOf } from "../tree/invariants.ts"
import type { Leaf } from "../tree/leaves.ts"
import type { Node } from "../tree/Node.ts"
import type { LeafText } from "../tree/parts.ts"

/** How a leaf's stored vectors differ from those that its text calls for. */
export const compareVectors = Effect.fnUntraced(function* (
  db: Namespace,
  model: StoredModel,
  leaf: number,
  text: LeafText,
) {
  const wanted = stampedPassages(text, model.id)
  const stored = (yield* vectorsOf(db, [leaf])).get(leaf) ?? []
  const stale = without(stored, wanted)
  return { stale, kept: without(stored, stale), missing: without(wanted, stored) }
})

const centresFor = (vectors: ReadonlyArray<StoredVector>): ReadonlyArray<Vector> =>
  centresOf(vectors.toSorted((a, b) => a.turn - b.turn || a.start - b.start).map(({ vector }) => vector))

/** Drops the vectors whose words are gone, and stores those of `made` whose words are there. Gives what is still missing. */
export const alignVectors = Effect.fnUntraced(function* (
  db: Namespace,
  model: StoredModel,
  leaf: number,
  text: LeafText,
  made: ReadonlyMap<string, Vector>,
) {
  const { stale, kept, missing } = yield* compareVectors(db, model, leaf, text)
  const added = missing.flatMap((passage) => {
    const vector = made.get(passage.text)
    return vector === undefined ? [] : { ...passage, vector }
  })
  if (stale.length > 0 || added.length > 0) {
    yield* replaceVectors(db, leaf, stale, added)
    yield* replaceCentres(db, leaf, centresFor([...kept, ...added]))
  }
  yield* markComplete(db, leaf, added.length === missing.length)
  return without(missing, added)
})

/** For stored leaves that were written again. It needs no model at hand, and costs one query while there is none. */
export const dropStaleVectors = Effect.fnUntraced(function* (db: Namespace, leaves: ReadonlyArray<Leaf>) {
  const model = leaves.length === 0 ? undefined : yield* modelOf(db)
  if (model === undefined) return
  for (const { node, text } of leaves) yield* alignVectors(db, model, node.key, text, new Map())
})

/** Turns search by meaning off. An `embed` that is running finds its model gone, and stops. */
export const deleteVectors = Effect.fnUntraced(function* (db: Namespace) {
  yield* exclusively(db, () => deleteModel(db))
  return { erased: yield* db.scrub }
})

const problemsOfLeaf = Effect.fnUntraced(function* (db: Namespace, model: StoredModel, node: Node) {
  const { stale, kept, missing } = yield* compareVectors(db, model, node.key, yield* textOf(db, node.key))
  const hasOtherSize = ({ vector }: StoredVector): boolean => isReadable(vector) && vector.length !== model.dimensions
  const isMarked = (yield* completeAmong(db, [node.key])).has(node.key)
  const centres = yield* storedCentresOf(db, node.key)

  const problems: Array<string> = []
  if (stale.length > 0 || kept.some(hasOtherSize)) problems.push("has a vector of other words, or from another model")
  if (isMarked && missing.length > 0) problems.push("is marked as embedded, but lacks a vector")
  if (centres.join(";") !== centresFor(kept).join(";")) problems.push("has centres that are not those of its vectors")
  return problems.map((problem) => `${nameOf(node)} ${problem}`)
})

/** What `check` finds wrong with the vectors of these nodes. */
export const vectorProblems = Effect.fnUntraced(function* (db: Namespace, nodes: ReadonlyArray<Node>) {
  const model = yield* modelOf(db)
  const withVectors = db.isOutdated ? [] : yield* leavesWithVectors(db)
  const byKey = new Map(nodes.map((node) => [node.key, node]))
  const problems: Array<string> = []
  for (const leaf of withVectors) {
    const node = byKey.get(leaf)
    if (node === undefined) problems.push(`vectors remain of leaf ${leaf}, which is not in the tree`)
    else if (model === undefined) problems.push(`${nameOf(node)} has vectors, but there is no model`)
    // A leaf that cannot be parsed has been reported as that.
    else
      problems.push(
        ...(yield* Effect.catchTag(problemsOfLeaf(db, model, node), "StoreError", () => Effect.succeed([]))),
      )
  }
  return problems
})
