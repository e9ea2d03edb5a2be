import type { Term } from "../../text/terms.ts"
import { LENGTH, totalsIn } from "../index/postings.ts"

/** What the index says of a query. */
export interface Shortlist {
  /** The weight (inverse document frequency) of each query term that occurs at all. */
  readonly weights: ReadonlyMap<Term, number>
  /** The weight that a term would have if it occurred nowhere. */
  readonly highestWeight: number
  /** False if a leaf's dialog is sure to lack this term of the query. */
  readonly mayHave: (leaf: number, term: Term) => boolean
  /** How many terms each leaf's dialog has, by leaf key, and all of them together. */
  readonly lengths: Int32Array
  readonly totalLength: number
  readonly averageLength: number
  /** The leaves with any of those terms, in no order, and their BM25 by leaf key. */
  readonly leaves: ReadonlyArray<number>
  readonly scores: Float64Array
}

const MAX_TERMS = 64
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
  const { counts: lengths, holders: allLeaves } = totalsIn(stored.get(LENGTH) ?? [])
  const leafCount = allLeaves.length
  const totalLength = allLeaves.reduce((sum, leaf) => sum + (lengths[leaf] ?? 0), 0)
  const averageLength = totalLength / Math.max(1, leafCount)
  const scores = new Float64Array(lengths.length)
  const weights = new Map<Term, number>()
  const leaves: Array<number> = []
  const countsByTerm = new Map<Term, Int32Array>()

  const terms = rarestFirst(stored, aliases)
  for (const [term, runs] of terms.slice(0, MAX_TERMS)) {
    const { counts, holders } = totalsIn(runs, lengths.length)
    if (holders.length === 0) continue
    const weight = rarity(holders.length, leafCount)
    weights.set(term, weight)
    countsByTerm.set(term, counts)
    holders.forEach((leaf) => {
      if (scores[leaf] === 0) leaves.push(leaf)
      const lengthRatio = (lengths[leaf] ?? 0) / averageLength
      scores[leaf] = (scores[leaf] ?? 0) + weight * saturate(counts[leaf] ?? 0, lengthRatio)
    })
  }

  const uncounted = new Set(terms.slice(MAX_TERMS).map(([term]) => term))
  const mayHave = (leaf: number, term: Term): boolean =>
    (countsByTerm.get(term)?.[leaf] ?? 0) > 0 || uncounted.has(term)
  return { weights, highestWeight: rarity(0, leafCount), mayHave, lengths, totalLength, averageLength, leaves, scores }
}

/** BM25's inverse document frequency, damped. */
const rarity = (holders: number, leafCount: number): number =>
  Math.log(1 + (Math.max(0, leafCount - holders) + 0.5) / (holders + 0.5)) ** RARITY_EXPONENT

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
