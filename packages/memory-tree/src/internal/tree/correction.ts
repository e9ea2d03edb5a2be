import { type Growth, grow, occasionOf } from "./growth.ts"
import { isSameTurn, type StoredTurn } from "./StoredTurn.ts"
import { hasMarker, redacted } from "./wording.ts"

/** A stretch of time in epoch milliseconds, with both ends. */
interface Period {
  readonly from: number
  readonly to: number
}

type Split = Record<"before" | "within" | "after", Array<StoredTurn>>

/**
 * A turn with no time goes with the one before it, and is within the period if there is none. But it stays outside
 * unless `takesUntimed`: a reading that gives every turn a time did not store it, and so cannot correct it.
 */
const splitBy = ({ from, to }: Period, turns: ReadonlyArray<StoredTurn>, takesUntimed: boolean): Split => {
  const split: Split = { before: [], within: [], after: [] }
  let time = from
  for (const turn of turns) {
    time = turn.time ?? time
    const isWithin = time >= from && time <= to && (takesUntimed || turn.time !== undefined)
    if (isWithin) split.within.push(turn)
    else if (time < from || (time <= to && split.within.length === 0)) split.before.push(turn)
    else split.after.push(turn)
  }
  return split
}

const markedOccasions = (turns: ReadonlyArray<StoredTurn>): ReadonlySet<string> =>
  new Set(turns.filter((turn) => hasMarker(turn.content)).map(occasionOf))

/**
 * What a session holds after a corrected reading of one period: the copy's turns in place of those that were stored for
 * it. Redaction still goes one way, so where a stored turn was redacted, the turn that replaces it is too.
 */
export const correct = (before: ReadonlyArray<StoredTurn>, copy: ReadonlyArray<StoredTurn>, period: Period): Growth => {
  const wasMarked = markedOccasions(before)
  const safeCopy = copy.map((turn) =>
    wasMarked.has(occasionOf(turn)) ? { ...turn, content: redacted(turn.content) } : turn,
  )
  const stored = splitBy(
    period,
    before,
    copy.some((turn) => turn.time === undefined),
  )
  // Whatever the copy has outside the period only adds, as in any other copy.
  const growth = grow([...stored.before, ...splitBy(period, safeCopy, true).within, ...stored.after], safeCopy)
  const { turns } = growth

  const marked = markedOccasions(turns)
  const contents = new Set(turns.map((turn) => turn.content))
  const isNowHidden = (turn: StoredTurn): boolean => !contents.has(turn.content) && marked.has(occasionOf(turn))
  return {
    turns,
    changed: turns.length !== before.length || turns.some((turn, at) => !isSameTurn(turn, before[at])),
    isCurrent: stored.after.length === 0,
    isRedacted: growth.isRedacted || stored.within.some(isNowHidden),
  }
}
