import type { Term } from "../../text/terms.ts"
import { addTo } from "../addTo.ts"

// A page is a sequence of runs: a term, a byte count, then (gap to the next leaf, count) pairs. Each number is a
// base-128 varint. Counts are zigzag-coded, since a replaced turn takes its words back with negative ones.

/** The pseudo-term whose count is a leaf's number of terms. Every leaf in a segment has one, even of zero. */
export const LENGTH: Term = 0

/** Leaf keys and counts, alternating, in ascending order of key. */
export type Postings = Array<number>

const PAGE_BYTES = 1500
const MAX_PAGES = 2 ** 14

const toZigzag = (count: number): number => (count << 1) ^ (count >> 31)
const fromZigzag = (code: number): number => (code >>> 1) ^ -(code & 1)

class Writer {
  bytes = new Uint8Array(256)
  length = 0

  reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return
    const larger = new Uint8Array(Math.max(this.bytes.length * 2, this.length + count))
    larger.set(this.bytes)
    this.bytes = larger
  }

  /** A loop, since most runs are a few bytes, and `set` would need a view of each. */
  copy(from: Uint8Array, start: number, end: number): void {
    this.reserve(end - start)
    for (let at = start; at < end; at++) this.bytes[this.length++] = from[at] ?? 0
  }

  varint(value: number): void {
    this.reserve(5)
    let rest = value >>> 0
    for (; rest > 127; rest >>>= 7) this.bytes[this.length++] = rest | 128
    this.bytes[this.length++] = rest
  }
}

class Reader {
  readonly bytes: Uint8Array
  at = 0

  constructor(bytes: Uint8Array) {
    this.bytes = bytes
  }

  varint(): number {
    let value = 0
    for (let shift = 0; ; shift += 7) {
      const byte = this.bytes[this.at++] ?? 0
      value |= (byte & 127) << shift
      if (byte < 128) return value >>> 0
    }
  }
}

/** The encoded runs of each term in some pages: of all terms, or of the wanted ones. */
export const runsIn = (pages: Iterable<Uint8Array>, wanted?: ReadonlySet<Term>): Map<Term, Array<Uint8Array>> => {
  const runs = new Map<Term, Array<Uint8Array>>()
  for (const page of pages) {
    for (const reader = new Reader(page); reader.at < page.length;) {
      const term = reader.varint() | 0
      const size = reader.varint()
      if (wanted?.has(term) ?? true) addTo(runs, term, page.subarray(reader.at, reader.at + size))
      reader.at += size
    }
  }
  return runs
}

/** Calls `visit` with each leaf and count in some runs. A leaf may come once for each run. */
export const forEachPosting = (runs: ReadonlyArray<Uint8Array>, visit: (leaf: number, count: number) => void): void => {
  for (const run of runs) {
    const reader = new Reader(run)
    for (let leaf = 0; reader.at < run.length;) {
      leaf += reader.varint()
      visit(leaf, fromZigzag(reader.varint()))
    }
  }
}

/** Only a damaged page has a larger key. The bound keeps it from asking for gigabytes. */
const MAX_KEY = 2 ** 27 - 1

/** One term's count in each leaf, by leaf key, and the leaves whose count is above zero, in no order. */
export interface Totals {
  readonly counts: Int32Array
  readonly holders: ReadonlyArray<number>
}

/** Adds one term's runs up. A common word has a posting for nearly every session, so the counts are a typed array. */
export const totalsIn = (runs: ReadonlyArray<Uint8Array>, expectedKeys = 0): Totals => {
  let counts = new Int32Array(expectedKeys)
  const raised: Array<number> = []
  let hasLowered = false
  forEachPosting(runs, (key, count) => {
    const leaf = key & MAX_KEY
    if (leaf >= counts.length) counts = enlarged(counts, leaf * 2 + 1)
    const before = counts[leaf] ?? 0
    counts[leaf] = before + count
    if (count < 0) hasLowered = true
    else if (count > 0 && before <= 0) raised.push(leaf)
  })
  return { counts, holders: hasLowered ? [...new Set(raised)].filter((leaf) => (counts[leaf] ?? 0) > 0) : raised }
}

const enlarged = (counts: Int32Array, length: number): Int32Array<ArrayBuffer> => {
  const larger = new Int32Array(length)
  larger.set(counts)
  return larger
}

/** The leaves that have a term, from all its runs. */
export const holdersIn = (runs: ReadonlyArray<Uint8Array>): ReadonlyArray<number> => totalsIn(runs).holders

/** One term's postings from several segments, with the counts of each leaf added up. */
export const combine = (runs: ReadonlyArray<Uint8Array>): Postings => {
  const postings: Postings = []
  let isAscending = true
  forEachPosting(runs, (leaf, count) => {
    isAscending &&= leaf > (postings[postings.length - 2] ?? -1)
    postings.push(leaf, count)
  })
  if (isAscending) return postings
  const totals = new Map<number, number>()
  forEachPosting(runs, (leaf, count) => totals.set(leaf, (totals.get(leaf) ?? 0) + count))
  return [...totals].sort((a, b) => a[0] - b[0]).flat()
}

/** A segment's pages, ready to be stored. */
export interface EncodedSegment {
  /** A power of two of them. A term is on page `pageOf(term, pages.length)`. */
  readonly pages: ReadonlyArray<Uint8Array>
  readonly bytes: number
  readonly terms: ReadonlyArray<Term>
}

/** The page of a segment on which a term's run is, if it has one. */
export const pageOf = (term: Term, pageCount: number): number => (term >>> 0) % pageCount

/** Lays postings out in pages, leaving out some leaves, and counts that have come to nothing. */
export const encodeSegment = (
  terms: Iterable<readonly [Term, Postings]>,
  without?: ReadonlySet<number>,
): EncodedSegment => {
  const all = new Writer()
  const body = new Writer()
  const placed: Array<{ readonly term: Term; readonly start: number; readonly end: number }> = []
  for (const [term, postings] of terms) {
    body.length = 0
    for (let index = 0, previous = 0; index < postings.length; index += 2) {
      const leaf = postings[index] ?? 0
      const count = postings[index + 1] ?? 0
      if ((count === 0 && term !== LENGTH) || without?.has(leaf)) continue
      body.varint(leaf - previous)
      body.varint(toZigzag(count))
      previous = leaf
    }
    if (body.length === 0) continue
    const start = all.length
    all.varint(term)
    all.varint(body.length)
    all.copy(body.bytes, 0, body.length)
    placed.push({ term, start, end: all.length })
  }
  const nearestPowerOfTwo = 2 ** Math.max(0, Math.round(Math.log2(all.length / PAGE_BYTES)))
  const pageCount = Math.min(MAX_PAGES, nearestPowerOfTwo)
  const pages = Array.from({ length: pageCount }, () => new Writer())
  for (const { term, start, end } of placed) pages[pageOf(term, pageCount)]?.copy(all.bytes, start, end)
  return {
    pages: pages.map((page) => page.bytes.subarray(0, page.length)),
    bytes: all.length,
    terms: placed.map(({ term }) => term),
  }
}
