// A Bloom filter of a segment's terms. Correcting a typo asks for hundreds of terms, nearly all of which no page has.
import type { Term } from "../../text/terms.ts"

/** With two probes, this lets about one absent term in seventy through. */
const BYTES_PER_TERM = 2

/** A term is a hash already, so its bits do for the probes. */
const probesOf = (term: Term, bits: number): readonly [number, number] => [
  (term >>> 0) % bits,
  (Math.imul(term, 0x9e3779b1) >>> 0) % bits,
]

/** The filter of some terms. */
export const filterOfTerms = (terms: ReadonlyArray<Term>): Uint8Array => {
  const filter = new Uint8Array(terms.length * BYTES_PER_TERM + 1)
  for (const term of terms) {
    for (const bit of probesOf(term, filter.length * 8)) filter[bit >> 3] = (filter[bit >> 3] ?? 0) | (1 << (bit & 7))
  }
  return filter
}

/** False if the term is sure not to be among the filter's. */
export const mayHoldTerm = (filter: Uint8Array, term: Term): boolean =>
  probesOf(term, filter.length * 8).every((bit) => ((filter[bit >> 3] ?? 0) & (1 << (bit & 7))) !== 0)
