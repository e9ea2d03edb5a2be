// How meaning joins the scores of the other clues.
import { closeness } from "./closeness.ts"
import type { StoredVector } from "./stamps.ts"
import { centreOf, isReadable, type Vector } from "./vectors.ts"

/** A passage that is less close than this is about something else. Most true matches are above 0.4. */
export const RELATED = 0.35
/** One that is closer than this is about the same thing. */
export const CLOSE = 0.45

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
  const measured = passages.map((passage) => ({ bestPassage: passage, ofBestPassage: measure(passage.vector) }))
  // The title is turn 0. Of equals, a turn is the better one to show.
  const [best] = measured.sort((a, b) => b.ofBestPassage - a.ofBestPassage || b.bestPassage.turn - a.bestPassage.turn)
  return best && { ...best, ofSession: measure(centreOf(passages.map(({ vector }) => vector))) }
}

export interface Candidate {
  readonly leaf: number
  /** Its score from the other clues, and how much of the query it has, from 0 to 1. */
  readonly byWords: number
  readonly share: number
  readonly likeness: Likeness | undefined
  /** Whether all of its passages have vectors. */
  readonly isComplete: boolean
}

/** Round numbers on purpose: recall changes little around them. */
const PASSAGE_WEIGHT = 4
const SESSION_WEIGHT = 4
/** Words are faint in a session that has less of the query than this. */
const FAINT = 0.4
const TIE_BREAK = 1e-9

/** What meaning adds to each candidate's score. */
export const meaningScores = (candidates: ReadonlyArray<Candidate>): ReadonlyMap<number, number> => {
  // Words score the best session in full however little it has of the query, so then meaning must count for more.
  const bestShare = Math.max(0, ...candidates.map(({ share }) => share))
  const emphasis = Math.min(4, Math.max(1, FAINT / bestShare))
  const gainOf = ({ likeness }: Candidate): number =>
    likeness ? emphasis * (PASSAGE_WEIGHT * likeness.ofBestPassage + SESSION_WEIGHT * likeness.ofSession) : 0

  const isJudged = ({ likeness, isComplete }: Candidate): boolean => isComplete && likeness !== undefined
  const judged = candidates.filter(isJudged)
  const totals = judged.map((candidate) => candidate.byWords + gainOf(candidate)).sort((a, b) => b - a)

  /** A session that lacks vectors keeps its place by words. Only a close match passes it, and only if it is faint. */
  const gainToKeepPlace = ({ byWords, share }: Candidate): number => {
    const isAhead = (other: Candidate): boolean =>
      other.byWords > byWords || (share < FAINT && (other.likeness?.ofBestPassage ?? 0) >= CLOSE)
    const toBeat = totals[judged.filter(isAhead).length] ?? 0
    return toBeat - byWords + byWords * TIE_BREAK
  }

  return new Map(
    candidates.map((candidate) => [
      candidate.leaf,
      isJudged(candidate) ? gainOf(candidate) : Math.max(gainOf(candidate), gainToKeepPlace(candidate)),
    ]),
  )
}
