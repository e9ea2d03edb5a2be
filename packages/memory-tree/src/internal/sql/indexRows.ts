import * as Effect from "effect/Effect"
import type { Term } from "../../text/terms.ts"
import { type EncodedSegment, pageOf, runsIn } from "../index/postings.ts"
import type { Segment } from "../index/segments.ts"
import { filterOfTerms, mayHoldTerm } from "../index/termFilter.ts"
import { insertRows, type Namespace, type Query } from "./Namespace.ts"

/** Segment and page as one number, so that any set of pages is one lookup. */
const addressOf = (segmentKey: number, page: number): number => segmentKey * 2 ** 16 + page

/** A segment's filter of terms is kept as a page beyond all others. One that format 1 wrote has none. */
const filterAddressOf = (segmentKey: number): number => addressOf(segmentKey, 2 ** 16 - 1)

const pagesAt = (
  { sql, namespaceFilter, isOneOf }: Namespace,
  addresses: ReadonlyArray<number>,
): Query<ReadonlyArray<Uint8Array>> =>
  Effect.map(
    sql<{
      data: Uint8Array
    }>`SELECT data FROM forkleaf_pages WHERE ${namespaceFilter} AND address ${isOneOf(addresses)} ORDER BY address`,
    (rows) => rows.map((row) => row.data),
  )

const addressesIn = (segments: ReadonlyArray<Segment>): ReadonlyArray<number> =>
  segments.flatMap(({ key, pageCount }) =>
    Array.from({ length: Math.min(pageCount, 2 ** 16 - 1) }, (_, page) => addressOf(key, page)),
  )

/** The segments of the index, oldest first. */
export const allSegments = ({ sql, namespaceFilter }: Namespace): Query<ReadonlyArray<Segment>> =>
  sql<Segment>`SELECT key, page_count AS "pageCount", bytes FROM forkleaf_segments WHERE ${namespaceFilter} ORDER BY key`

/** Every page of these segments. */
export const pagesOf = (db: Namespace, segments: ReadonlyArray<Segment>): Query<ReadonlyArray<Uint8Array>> =>
  pagesAt(db, addressesIn(segments))

/** The pages on which these terms would be. */
export const pagesFor = (
  db: Namespace,
  segments: ReadonlyArray<Segment>,
  terms: ReadonlyArray<Term>,
): Query<ReadonlyArray<Uint8Array>> =>
  pagesAt(
    db,
    segments.flatMap(({ key, pageCount }) => [
      ...new Set(terms.map((term) => addressOf(key, pageOf(term, pageCount)))),
    ]),
  )

/** The runs of each of these terms that the index has. */
export const runsOf = Effect.fnUntraced(function* (db: Namespace, terms: ReadonlySet<Term>) {
  return runsIn(yield* pagesFor(db, yield* allSegments(db), [...terms]), terms)
})

/** The same for very many terms, most of which it will not have. Each segment's filter says which pages to read. */
export const runsOfGuesses = Effect.fnUntraced(function* (db: Namespace, terms: ReadonlySet<Term>) {
  const pages: Array<Uint8Array> = []
  for (const segment of yield* allSegments(db)) {
    const [filter] = yield* pagesAt(db, [filterAddressOf(segment.key)])
    const likely = [...terms].filter((term) => filter === undefined || mayHoldTerm(filter, term))
    pages.push(...(yield* pagesFor(db, [segment], likely)))
  }
  return runsIn(pages, terms)
})

/** Stores a segment, unless it is empty. */
export const insertSegment = Effect.fnUntraced(function* (
  db: Namespace,
  key: number,
  { pages, bytes, terms }: EncodedSegment,
) {
  if (bytes === 0) return
  yield* insertRows(db, "forkleaf_segments", [{ key, page_count: pages.length, bytes }])
  const rows = pages.map((data, page) => ({ address: addressOf(key, page), data }))
  yield* insertRows(db, "forkleaf_pages", [
    ...rows.filter((row) => row.data.length > 0),
    { address: filterAddressOf(key), data: filterOfTerms(terms) },
  ])
})

/** Deletes these segments with their pages. */
export const deleteSegments = (
  { sql, namespaceFilter, isOneOf }: Namespace,
  segments: ReadonlyArray<Segment>,
): Query<unknown> =>
  Effect.all([
    sql`DELETE FROM forkleaf_segments WHERE ${namespaceFilter} AND key ${isOneOf(segments.map((segment) => segment.key))}`,
    sql`DELETE FROM forkleaf_pages WHERE ${namespaceFilter} AND address ${isOneOf([...addressesIn(segments), ...segments.map(({ key }) => filterAddressOf(key))])}`,
  ])
