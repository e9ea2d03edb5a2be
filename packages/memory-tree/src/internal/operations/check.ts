import * as Effect from "effect/Effect"
import type { Term } from "../../text/terms.ts"
import { forEachPosting, runsIn } from "../index/postings.ts"
import { forEachTerm } from "../index/termStream.ts"
import { allSegments, pagesOf } from "../sql/indexRows.ts"
import { leavesIn, partsOf } from "../sql/leafRows.ts"
import { type Namespace, snapshot } from "../sql/Namespace.ts"
import { allNodes, summaryTexts } from "../sql/nodeRows.ts"
import { allTombstones } from "../sql/tombstoneRows.ts"
import { leafProblems, nameOf, shapeProblems } from "../tree/invariants.ts"

/** Adds to a checksum of terms and their counts in which order does not matter. A leaf's length is term 0. */
const plus = (checksum: number, term: Term, count: number): number =>
  (checksum + Math.imul((term * 2 + 1) | 0, count)) | 0

const indexChecksums = Effect.fnUntraced(function* (db: Namespace) {
  const checksums = new Map<number, number>()
  for (const segment of yield* allSegments(db)) {
    for (const [term, runs] of runsIn(yield* pagesOf(db, [segment]))) {
      forEachPosting(runs, (leaf, count) => checksums.set(leaf, plus(checksums.get(leaf) ?? 0, term, count)))
    }
  }
  return checksums
})

/** Verifies the tree, the turns and the index against each other, in one snapshot. */
export const check = Effect.fnUntraced(
  function* (db: Namespace) {
    const nodes = yield* allNodes(db)
    const summaries = nodes.filter((node) => node.level > 0)
    const tombstones = yield* allTombstones(db)
    const forgotten = new Set<string | undefined>(tombstones.map((tombstone) => tombstone.sessionId))
    const indexed = yield* indexChecksums(db)
    const withChunkId = yield* leavesIn(db, "chunks")
    const strays = new Set([...indexed.keys(), ...withChunkId, ...(yield* leavesIn(db, "parts"))])
    const problems = [...(yield* db.integrityProblems), ...shapeProblems(nodes, yield* summaryTexts(db, summaries))]

    for (const leaf of nodes.filter((node) => node.level === 0)) {
      strays.delete(leaf.key)
      // A leaf that cannot be parsed is a finding like any other.
      const found = yield* Effect.catchTag(partsOf(db, [leaf.key]), "StoreError", () => Effect.undefined)
      const parts = found?.get(leaf.key) ?? []
      let checksum = 0
      for (const part of parts) forEachTerm(part.terms, (term) => (checksum = plus(plus(checksum, term, 1), 0, 1)))
      problems.push(...leafProblems(leaf, parts))
      if (indexed.get(leaf.key) !== checksum) problems.push(`${nameOf(leaf)} is not in the index as it should be`)
      if (!withChunkId.has(leaf.key)) problems.push(`${nameOf(leaf)} has lost its chunk ids`)
      if (forgotten.has(leaf.sessionId)) problems.push(`${nameOf(leaf)} is stored although it was forgotten`)
    }
    for (const key of strays) problems.push(`rows remain of leaf ${key}, which is not in the tree`)
    return {
      sessions: nodes.length - summaries.length,
      summaries: summaries.length,
      tombstones: tombstones.length,
      problems,
    }
  },
  (reads, db) => snapshot(db, reads),
)
