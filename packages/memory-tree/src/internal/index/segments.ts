import * as Iterable from "effect/Iterable"
import type { Term } from "../../text/terms.ts"
import { combine, type EncodedSegment, encodeSegment, LENGTH, type Postings, runsIn } from "./postings.ts"
import { forEachTerm } from "./termStream.ts"

// The index is a sum of immutable segments. Each commit adds a small one, and those of a size are merged, so a write
// costs about the same in any store and a search reads few of them. It is ours, not FTS5 or tsvector, because both
// databases must rank alike, namespaces must not share statistics, and forgetting must leave nothing behind.

/** What is known of a stored segment without reading its pages. */
export interface Segment {
  readonly key: number
  readonly pageCount: number
  readonly bytes: number
}

/** What is indexed of some part of a leaf. */
interface Indexed {
  readonly streams: ReadonlyArray<Uint8Array>
  /** They do not count towards the leaf's length. */
  readonly footprintTerms: Iterable<Term>
}

/** What a leaf gained and lost in one commit. */
export interface LeafChange {
  readonly leaf: number
  readonly added: Indexed
  readonly removed: Indexed
}

const FAN_IN = 4
const SMALLEST_TIER_BYTES = 16 * 1024
/** Segments this large are left alone, which bounds the time and memory of one merge. */
const FULL_BYTES = 1024 * 1024

/** The segment that records one commit's changes. */
export const segmentOf = (changes: ReadonlyArray<LeafChange>): EncodedSegment => {
  const lengths: Postings = []
  const terms = new Map<Term, Postings>([[LENGTH, lengths]])
  for (const { leaf, added, removed } of changes.toSorted((a, b) => a.leaf - b.leaf)) {
    const post = (term: Term, step: number): void => {
      const postings = terms.get(term)
      if (postings === undefined) terms.set(term, [leaf, step])
      else if (postings[postings.length - 2] !== leaf) postings.push(leaf, step)
      else postings[postings.length - 1] = (postings[postings.length - 1] ?? 0) + step
    }
    let length = 0
    const count = ({ streams, footprintTerms }: Indexed, step: number): void => {
      const countWord = (term: Term): void => {
        length += step
        post(term, step)
      }
      for (const stream of streams) forEachTerm(stream, countWord)
      for (const term of footprintTerms) post(term, step)
    }
    count(added, 1)
    count(removed, -1)
    lengths.push(leaf, length)
  }
  return encodeSegment(terms)
}

/** One segment from the pages of several, oldest first, leaving out some leaves. */
export const mergePages = (pages: Iterable<Uint8Array>, without?: ReadonlySet<number>): EncodedSegment =>
  encodeSegment(
    Iterable.map(runsIn(pages), ([term, runs]) => [term, combine(runs)] as const),
    without,
  )

const tierOf = (bytes: number): number =>
  Math.max(0, Math.floor(Math.log(bytes / SMALLEST_TIER_BYTES) / Math.log(FAN_IN)) + 1)

/** The segments to merge with a new one of this size: none, until its tier is full. */
export const mergePartners = (segments: ReadonlyArray<Segment>, bytes: number): ReadonlyArray<Segment> => {
  const peers = segments.filter((segment) => tierOf(segment.bytes) === tierOf(bytes))
  return bytes < FULL_BYTES && peers.length >= FAN_IN - 1 ? peers : []
}
