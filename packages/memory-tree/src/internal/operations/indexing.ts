import * as Effect from "effect/Effect"
import { forEachPosting, LENGTH, runsIn } from "../index/postings.ts"
import { type LeafChange, mergePages, mergePartners, segmentOf } from "../index/segments.ts"
import { allSegments, deleteSegments, insertSegment, pagesFor, pagesOf } from "../sql/indexRows.ts"
import type { Namespace } from "../sql/Namespace.ts"

/** Stores these changes as a segment under `key`, merged with others of its size. */
export const addToIndex = Effect.fnUntraced(function* (db: Namespace, changes: ReadonlyArray<LeafChange>, key: number) {
  let segment = segmentOf(changes)
  let others = yield* allSegments(db)
  // A merged segment is larger, and may fill the next tier too.
  while (true) {
    const partners = mergePartners(others, segment.bytes)
    if (partners.length === 0) break
    const merged = new Set(partners)
    segment = mergePages([...(yield* pagesOf(db, partners)), ...segment.pages])
    others = others.filter((other) => !merged.has(other))
    yield* deleteSegments(db, partners)
  }
  yield* insertSegment(db, key, segment)
})

/** Rewrites each segment that knows of these leaves, without them. */
export const removeFromIndex = Effect.fnUntraced(function* (db: Namespace, leaves: ReadonlySet<number>) {
  for (const segment of yield* allSegments(db)) {
    const lengths = runsIn(yield* pagesFor(db, [segment], [LENGTH])).get(LENGTH) ?? []
    const known: Array<number> = []
    forEachPosting(lengths, (leaf) => known.push(leaf))
    if (!known.some((leaf) => leaves.has(leaf))) continue
    const remainder = mergePages(yield* pagesOf(db, [segment]), leaves)
    yield* deleteSegments(db, [segment])
    yield* insertSegment(db, segment.key, remainder)
  }
})
