import type { StoredVector } from "./stamps.ts"
// How meaning joins the scores of the other rankers.
import { centreOf, closeness, isReadable, type Vector } from "./vectors.ts"

/** A passage that is this close is related. Most true matches are above 0.4, and those between short texts from 0.3. */
const RELATED = 0.35
/** Among thousands of passages several are that near by chance, so a lower one must stand well clear of such `RIVALS`. */
const BARELY_RELATED = 0.3
const CLEARANCE = 0.1
const RIVALS = 4
/** One that is closer than this is about the same thing. */
export const CLOSE = 0.45

/** How close a session's best passage must be to count, given those of the sessions that are nearest to the query. */
export const barAmong = (nearest: ReadonlyArray<number>): number => {
  const byChance = nearest.toSorted((a, b) => b - a)[RIVALS] ?? 0
  return Math.min(RELATED, Math.max(BARELY_RELATED, byChance + CLEARANCE))
}

/** A turn says what it is about in its opening, so a later passage counts for a little less. */
const LATER_PASSAGE = 0.9

/** How near a session is to a query. */
export interface Likeness {
  readonly bestPassage: StoredVector
  readonly ofBestPassage: number
  readonly ofSession: number
}

/** Nothing, if the model could read none of the session. */
export const likenessOf = (
  queries: ReadonlyArray<Vector>,
  stored: ReadonlyArray<StoredVector>,
  baseline: number,
): Likeness | undefined => {
  const passages = stored.filter(({ vector }) => isReadable(vector))
  const measure = (vector: Vector): number => Math.max(...queries.map((query) => closeness(query, vector, baseline)))
  const measured = passages.map((passage) => ({
    bestPassage: passage,
    ofBestPassage: measure(passage.vector) * (passage.start === 0 ? 1 : LATER_PASSAGE),
  }))
  // The title is turn 0. Of equals, a turn is the better one to show.
  const [best] = measured.sort((a, b) => b.ofBestPassage - a.ofBestPassage || b.bestPassage.turn - a.bestPassage.turn)
  return best && { ...best, ofSession: measure(centreOf(passages.map(({ vector }) => vector))) }
}

export interface Candidate {
  readonly leaf: number
  /** Its score from the other rankers, and the part of that which single words gave. */
  readonly soFar: number
  readonly byWords: number
  /** How much of the query's words it has, from 0 to 1. */
  readonly share: number
  readonly likeness: Likeness | undefined
  /** Whether all of its passages have vectors. */
  readonly isComplete: boolean
}

/** For the best passage, and again for the session as a whole. Words give up to 4 too. */
const WEIGHT = 4
/** A session with less of the query than this has only a faint match by words. */
const FAINT = 0.6
/** A best passage that is further off than this shows that the words which did match were strays. */
const STRAY = 0.25
const TIE_BREAK = 1e-9

const gainOf = ({ byWords, share, likeness }: Candidate): number => {
  if (likeness === undefined) return 0
  // Words score the best session in full however little it has of the query, so that is taken back from a stray.
  const trust = Math.min(1, Math.max(share / FAINT, likeness.ofBestPassage / STRAY)) ** 2
  return WEIGHT * (likeness.ofBestPassage + likeness.ofSession) - byWords * (1 - trust)
}

const isJudged = ({ likeness, isComplete }: Candidate): boolean => isComplete && likeness !== undefined

/** Whether `other` belongs above a session that lacks vectors: by words, or as a close match above a faint one. */
const outranks = (other: Candidate, { soFar, byWords, share }: Candidate): boolean => {
  const isFaint = share < FAINT && soFar === byWords
  const isCloseInOtherWords = other.soFar === 0 && (other.likeness?.ofBestPassage ?? 0) >= CLOSE
  return other.soFar > soFar || (isFaint && isCloseInOtherWords)
}

/** What meaning adds to each candidate's score. A session that lacks vectors keeps the place that words gave it. */
export const meaningScores = (candidates: ReadonlyArray<Candidate>): ReadonlyMap<number, number> => {
  // The fewer of the candidates are embedded, the less their order by meaning says.
  const isEmbedded = ({ isComplete, likeness }: Candidate): boolean => isComplete || likeness !== undefined
  const confidence = candidates.filter(isEmbedded).length / candidates.length
  const totalOf = (candidate: Candidate): number => candidate.soFar + confidence * gainOf(candidate)
  const judged = candidates.filter(isJudged)
  const totals = judged.map(totalOf).sort((a, b) => b - a)

  const totalThatKeepsPlace = (candidate: Candidate): number => {
    const place = judged.filter((other) => outranks(other, candidate)).length
    const justAhead = totals[place - 1] ?? Infinity
    const justBehind = totals[place] ?? 0
    const inBetween = Math.max(justBehind, Math.min(candidate.soFar, (justAhead + justBehind) / 2))
    return inBetween + candidate.soFar * TIE_BREAK
  }

  const finalOf = (candidate: Candidate): number => {
    if (isJudged(candidate)) return totalOf(candidate)
    // One that has grown since it was embedded may still rise by the vectors that it has.
    return Math.max(totalThatKeepsPlace(candidate), candidate.likeness === undefined ? 0 : totalOf(candidate))
  }
  return new Map(candidates.map((candidate) => [candidate.leaf, finalOf(candidate) - candidate.soFar]))
}
