import type { Term } from "../../text/terms.ts"
import { forEachPosting, LENGTH } from "../index/postings.ts"

/** What the index says of a query. */
export interface Shortlist {
  /** The weight (inverse document frequency) of each query term that occurs at all. */
  readonly weights: ReadonlyMap<Term, number>
  readonly averageLength: number
  /** The leaves with any of those terms, in no order, and their BM25 by leaf key. */
  readonly leaves: ReadonlyArray<number>
  readonly scores: Float64Array
}

const MAX_TERMS = 64
/** Only a damaged page has a larger key. The bound keeps it from asking for gigabytes. */
const MAX_KEY = 2 ** 27
/** BM25's k1: the higher it is, the more each repeat of a term adds. */
const K1 = 1.2
/** Below 1, so that having more of the query counts for more than having one rare word of it. */
const RARITY_EXPONENT = 0.7

/** BM25's diminishing return on repeats. `lengthRatio` is the text's length over the average. */
export const saturate = (count: number, lengthRatio: number, lengthEffect = 0.75): number =>
  (count * (K1 + 1)) / (count + K1 * (1 - lengthEffect + lengthEffect * lengthRatio))

type Runs = ReadonlyArray<Uint8Array>

/** Scores every leaf from the postings alone. Of a very long query, the rarest terms are used. */
export const shortlist = (stored: ReadonlyMap<Term, Runs>, aliases: ReadonlyMap<Term, Term>): Shortlist => {
  // Tables by leaf key are typed arrays, since a common word has a posting for nearly every session.
  const { lengths, leafCount, averageLength } = lengthsIn(stored.get(LENGTH) ?? [])
  const scores = new Float64Array(lengths.length)
  const weights = new Map<Term, number>()
  const leaves: Array<number> = []

  for (const [term, runs] of rarestFirst(stored, aliases).slice(0, MAX_TERMS)) {
    const { counts, holders } = countsIn(runs, lengths.length)
    if (holders.length === 0) continue
    const weight = rarity(holders.length, leafCount)
    weights.set(term, weight)
    for (const leaf of holders) {
      if (scores[leaf] === 0) leaves.push(leaf)
      const lengthRatio = (lengths[leaf] ?? 0) / averageLength
      scores[leaf] = (scores[leaf] ?? 0) + weight * saturate(counts[leaf] ?? 0, lengthRatio)
    }
  }
  return { weights, averageLength, leaves, scores }
}

/** BM25's inverse document frequency, damped. */
const rarity = (holders: number, leafCount: number): number =>
  Math.log(1 + (Math.max(0, leafCount - holders) + 0.5) / (holders + 0.5)) ** RARITY_EXPONENT

/** Each leaf's total over one term's runs, and the leaves whose total is above zero. A run may take counts back. */
const countsIn = (runs: Runs, keyCount: number): { counts: Int32Array; holders: ReadonlyArray<number> } => {
  const counts = new Int32Array(keyCount)
  const isListed = new Uint8Array(keyCount)
  const listed: Array<number> = []
  forEachPosting(runs, (leaf, count) => {
    counts[leaf] = (counts[leaf] ?? 0) + count
    if (isListed[leaf] === 0) listed.push(leaf)
    isListed[leaf] = 1
  })
  return { counts, holders: listed.filter((leaf) => (counts[leaf] ?? 0) > 0) }
}

const lengthsIn = (runs: Runs): { lengths: Int32Array; leafCount: number; averageLength: number } => {
  let lastKey = 0
  let total = 0
  forEachPosting(runs, (leaf, length) => {
    lastKey = Math.max(lastKey, leaf % MAX_KEY)
    total += length
  })
  const { counts: lengths, holders } = countsIn(runs, lastKey + 1)
  return { lengths, leafCount: holders.length, averageLength: total / Math.max(1, holders.length) }
}

/** The query's terms, each with the runs of all its spellings. The fewer bytes a term's runs have, the rarer it is. */
const rarestFirst = (
  stored: ReadonlyMap<Term, Runs>,
  aliases: ReadonlyMap<Term, Term>,
): ReadonlyArray<readonly [Term, Runs]> => {
  const byTerm = new Map<Term, Runs>()
  for (const [spelling, runs] of stored) {
    const term = aliases.get(spelling) ?? spelling
    if (term !== LENGTH) byTerm.set(term, [...(byTerm.get(term) ?? []), ...runs])
  }
  const bytesOf = (runs: Runs): number => runs.reduce((bytes, run) => bytes + run.length, 0)
  return [...byTerm].sort(([termA, runsA], [termB, runsB]) => bytesOf(runsA) - bytesOf(runsB) || termA - termB)
}

/** The `count` best of these leaves, best first. Of equals, the later one. It never sorts more than twice `count`. */
export const best = (leaves: ReadonlyArray<number>, scores: Float64Array, count: number): ReadonlyArray<number> => {
  const byScore = (a: number, b: number): number => (scores[b] ?? 0) - (scores[a] ?? 0) || b - a
  let kept: Array<number> = []
  let worstKept: number | undefined
  for (const leaf of leaves) {
    if (worstKept !== undefined && byScore(leaf, worstKept) > 0) continue
    kept.push(leaf)
    if (kept.length < count * 2) continue
    kept = kept.sort(byScore).slice(0, count)
    worstKept = kept.at(-1)
  }
  return kept.sort(byScore).slice(0, count)
}
