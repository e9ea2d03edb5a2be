import * as Effect from "effect/Effect"
import type { Term } from "../../text/terms.ts"
import { footprintTerms } from "../index/footprintTerms.ts"
import { forEachPosting, LENGTH, runsIn } from "../index/postings.ts"
import { forEachTerm } from "../index/termStream.ts"
import { allSegments, pagesOf } from "../sql/indexRows.ts"
import { leafTables, leavesIn } from "../sql/leafRows.ts"
import { type Namespace, snapshot } from "../sql/Namespace.ts"
import { allNodes, summaryTexts } from "../sql/nodeRows.ts"
import { allTombstones } from "../sql/tombstoneRows.ts"
import { leafProblems, nameOf, shapeProblems } from "../tree/invariants.ts"
import { readLeaves, type StoredLeaf } from "./leaves.ts"
import { vectorProblems } from "./vectors.ts"

/** Adds to a checksum of terms and their counts in which order does not matter. */
const plus = (checksum: number, term: Term, count: number): number =>
  (checksum + Math.imul((term * 2 + 1) | 0, count)) | 0

const checksumOf = ({ parts, footprint }: StoredLeaf): number => {
  let checksum = 0
  const addWord = (term: Term): void => {
    checksum = plus(plus(checksum, term, 1), LENGTH, 1)
  }
  for (const part of parts) forEachTerm(part.terms, addWord)
  for (const term of footprintTerms(footprint)) checksum = plus(checksum, term, 1)
  return checksum
}

const indexChecksums = Effect.fnUntraced(function* (db: Namespace) {
  const checksums = new Map<number, number>()
  for (const segment of yield* allSegments(db)) {
    for (const [term, runs] of runsIn(yield* pagesOf(db, [segment]))) {
      forEachPosting(runs, (leaf, count) => checksums.set(leaf, plus(checksums.get(leaf) ?? 0, term, count)))
    }
  }
  return checksums
})

/** Verifies the tree, the turns, the index and the vectors against each other, in one snapshot. */
export const check = Effect.fnUntraced(
  function* (db: Namespace) {
    const nodes = yield* allNodes(db)
    const summaries = nodes.filter((node) => node.level > 0)
    const tombstones = yield* allTombstones(db)
    const forgotten = new Set<string | undefined>(tombstones.map((tombstone) => tombstone.sessionId))
    const indexed = yield* indexChecksums(db)
    const withChunkId = yield* leavesIn(db, "chunks")
    const withRows = yield* Effect.forEach(leafTables, (table) => leavesIn(db, table))
    const strays = new Set([...indexed.keys(), ...withRows.flatMap((leaves) => [...leaves])])
    const problems = [...(yield* db.integrityProblems), ...shapeProblems(nodes, yield* summaryTexts(db, summaries))]

    for (const leaf of nodes.filter((node) => node.level === 0)) {
      strays.delete(leaf.key)
      // A leaf that cannot be parsed is a finding like any other.
      const [stored] = yield* Effect.catchTag(readLeaves(db, [leaf]), "StoreError", () => Effect.succeed([]))
      problems.push(...leafProblems(leaf, stored?.parts ?? []))
      if (indexed.get(leaf.key) !== (stored ? checksumOf(stored) : 0))
        problems.push(`${nameOf(leaf)} is not in the index as it should be`)
      if (!withChunkId.has(leaf.key)) problems.push(`${nameOf(leaf)} has lost its chunk ids`)
      if (forgotten.has(leaf.sessionId)) problems.push(`${nameOf(leaf)} is stored although it was forgotten`)
    }
    for (const key of strays) problems.push(`rows remain of leaf ${key}, which is not in the tree`)
    problems.push(...(yield* vectorProblems(db, nodes)))
    return {
      sessions: nodes.length - summaries.length,
      summaries: summaries.length,
      tombstones: tombstones.length,
      problems,
    }
  },
  (reads, db) => snapshot(db, reads),
)
