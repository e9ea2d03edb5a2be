import { type Matcher, pairKey } from "./matcher.ts"
import { hasWholeWord, type Match, type MatchedTurn } from "./matches.ts"
import { saturate } from "./shortlist.ts"

/** The evidence that one leaf is about the query. Each grows with relevance, on a scale of its own. */
interface Signals {
  /** BM25 of the whole session. */
  readonly session: number
  /** BM25 of the best turn with its two neighbours. */
  readonly exchange: number
  /** The most of the query within a sentence or two. */
  readonly span: number
  /** Neighbours in the query that are also neighbours in the text. */
  readonly pairs: number
  /** BM25 of the best turn of someone whom the query names. */
  readonly speaker: number
}

const TYPICAL_TURN_TERMS = 60
/** Turns differ in length far more than in relevance, so length counts for less than usual. */
const TURN_LENGTH_EFFECT = 0.15
const SPAN_TERMS = 30

/** A long session has hundreds of turns with a common word. Only this many, with the most of the query, are scored. */
const TURNS_SCORED = 10
/** Words further apart than this are no pair. */
const PAIR_TERMS = 8

/** Round numbers on purpose: recall changes little around them, and finer ones would only fit the test data. */
const signalWeights: ReadonlyArray<readonly [keyof Signals, number]> = [
  ["session", 1],
  ["exchange", 1],
  ["span", 0.5],
  ["pairs", 0.75],
  ["speaker", 0.75],
]

const LENGTH_EXPONENT = 0.1

/**
 * Most signals are the best of a session's turns, and a long session has more to pick from by chance. So one of over
 * twice the average length loses a little, and one of under half gains, by at most 15%.
 */
const brevity = (lengthRatio: number): number => {
  if (lengthRatio > 2) return (2 / lengthRatio) ** LENGTH_EXPONENT
  return lengthRatio < 0.5 ? Math.min(4, 0.5 / lengthRatio) ** LENGTH_EXPONENT : 1
}

/** Each leaf's score by words. Each signal is divided by its highest value for this query, and they are summed with weights. */
export const weigh = (
  leaves: ReadonlyArray<{ readonly leaf: number; readonly signals: Signals; readonly lengthRatio: number }>,
): ReadonlyMap<number, number> => {
  const highest = (name: keyof Signals): number =>
    leaves.reduce((most, { signals }) => Math.max(most, signals[name]), 0)
  // The best of a signal that is faint everywhere must not count in full, so none is divided by less than this.
  const floor = highest("span") * 0.75
  const scales = signalWeights.map(([name, weight]) => ({ name, scale: weight / Math.max(highest(name), floor) }))
  const scoreOf = (signals: Signals): number => scales.reduce((sum, { name, scale }) => sum + scale * signals[name], 0)
  return new Map(leaves.map(({ leaf, signals, lengthRatio }) => [leaf, scoreOf(signals) * brevity(lengthRatio)]))
}

/** A leaf's signals, and the turn to quote from it. */
export interface Evidence {
  readonly signals: Signals
  readonly bestTurn: MatchedTurn
  /** Its length over the average leaf's. */
  readonly lengthRatio: number
  /** The slots of the query's terms in that turn and its two neighbours. */
  readonly slotsNearby: ReadonlySet<number>
}

/** What a leaf's turns say for it. Nothing, if it has only scraps of the query's words. */
export const evidenceOf = (
  matcher: Matcher,
  turns: ReadonlyArray<MatchedTurn>,
  averageLength: number,
): Evidence | undefined => {
  const matched = byCoverage(matcher, turns)
  const leading = matched.slice(0, TURNS_SCORED)
  const bestTurn = turnToQuote(matcher, leading) ?? matched.find((turn) => hasWholeWord(matcher, turn))
  if (bestTurn === undefined) return undefined

  const exchangeAround = ({ number }: MatchedTurn): ReadonlyArray<MatchedTurn> =>
    turns.slice(Math.max(0, number - 1), number + 2)
  const exchanges = leading.map(exchangeAround)
  const spokenByNamed = matched.filter((turn) => matcher.speakers.has(turn.speaker)).slice(0, TURNS_SCORED)
  const signals = {
    session: bm25(matcher, turns, averageLength),
    exchange: Math.max(...exchanges.map((exchange) => scoreOfTurns(matcher, exchange, 3))),
    span: Math.max(...exchanges.map((exchange) => bestSpan(matcher, matchesOf(exchange)).weight)),
    pairs: pairScore(matcher, turns),
    speaker: Math.max(0, ...spokenByNamed.map((turn) => scoreOfTurns(matcher, [turn], 1))),
  }
  return {
    signals,
    lengthRatio: turns.reduce((sum, turn) => sum + turn.length, 0) / averageLength,
    bestTurn,
    slotsNearby: new Set(matchesOf(exchangeAround(bestTurn)).map(({ slot }) => slot)),
  }
}

/** By `concat`, which is much quicker than `flatMap`. */
const matchesOf = (turns: ReadonlyArray<MatchedTurn>): ReadonlyArray<Match> =>
  turns.reduce<ReadonlyArray<Match>>((all, turn) => all.concat(turn.matches), [])

/** The turns that match, by the weight of the different terms in each. Of equals, the shorter first. */
const byCoverage = ({ weights }: Matcher, turns: ReadonlyArray<MatchedTurn>): ReadonlyArray<MatchedTurn> => {
  /** For each slot, the last turn in which it has counted in full. */
  const countedIn = new Int32Array(weights.length).fill(-1)
  const covered: Array<{ readonly turn: MatchedTurn; readonly weight: number }> = []
  turns.forEach((turn) => {
    let weight = 0
    turn.matches.forEach(({ slot, strength }) => {
      if (countedIn[slot] !== turn.number) weight += (weights[slot] ?? 0) * strength
      if (strength === 1) countedIn[slot] = turn.number
    })
    if (weight > 0) covered.push({ turn, weight })
  })
  return covered.sort((a, b) => b.weight - a.weight || a.turn.length - b.turn.length).map(({ turn }) => turn)
}

const turnToQuote = (matcher: Matcher, turns: ReadonlyArray<MatchedTurn>): MatchedTurn | undefined => {
  let best: { readonly turn: MatchedTurn; readonly score: number } | undefined
  for (const turn of turns) {
    // The passage is a small part of its turn, so the turn's length only breaks ties.
    const score = bestSpan(matcher, turn.matches).weight + scoreOfTurns(matcher, [turn], 1) / 4
    if (score > (best?.score ?? 0) && hasWholeWord(matcher, turn)) best = { turn, score }
  }
  return best?.turn
}

/** BM25 of a few turns, against the length of `typicalCount` typical ones. */
const scoreOfTurns = (matcher: Matcher, turns: ReadonlyArray<MatchedTurn>, typicalCount: number): number =>
  bm25(matcher, turns, TYPICAL_TURN_TERMS * typicalCount, TURN_LENGTH_EFFECT)

const bm25 = (
  { weights }: Matcher,
  turns: ReadonlyArray<MatchedTurn>,
  typicalLength: number,
  lengthEffect?: number,
): number => {
  const counts = new Float64Array(weights.length)
  let length = 0
  turns.forEach((turn) => {
    length += turn.length
    turn.matches.forEach(({ slot, strength }) => {
      counts[slot] = (counts[slot] ?? 0) + strength
    })
  })
  const lengthRatio = length / typicalLength
  return weights.reduce((sum, weight, slot) => sum + weight * saturate(counts[slot] ?? 0, lengthRatio, lengthEffect), 0)
}

/** A sum that is kept running drifts by less than this, which must not pass for a gain. */
export const ROUNDING_ERROR = 1e-9

/** The stretch that has the most of the query: its weight, and its matches. A term counts once, by its latest match. */
export const bestSpan = (
  { weights }: Matcher,
  matches: ReadonlyArray<Match>,
): { readonly weight: number; readonly matches: ReadonlyArray<Match> } => {
  const worth = (match: Match | undefined): number => (match ? (weights[match.slot] ?? 0) * match.strength : 0)
  // A window slides over the matches. It starts at `from`, and `latest` has its last match of each slot.
  const latest: Array<Match | undefined> = []
  let from = 0
  let weight = 0
  let best = { weight, from, to: 0 }
  matches.forEach((match, index) => {
    for (; from < index; from++) {
      const oldest = matches[from] ?? match
      if (match.position - oldest.position < SPAN_TERMS) break
      if (latest[oldest.slot] !== oldest) continue
      weight -= worth(oldest)
      latest[oldest.slot] = undefined
    }
    weight += worth(match) - worth(latest[match.slot])
    latest[match.slot] = match
    if (weight > best.weight + ROUNDING_ERROR) best = { weight, from, to: index + 1 }
  })
  return { weight: best.weight, matches: matches.slice(best.from, best.to) }
}

/** Each pair counts once, and for less the further apart its words are. */
const pairScore = ({ pairs, weights }: Matcher, turns: ReadonlyArray<MatchedTurn>): number => {
  const bestOfPair = new Map<number, number>()
  const consider = (first: Match, second: Match): void => {
    const distance = second.position - first.position
    if (distance > PAIR_TERMS) return
    const pair = pairKey(first.slot, second.slot)
    if (!pairs.has(pair)) return
    const weight = (weights[first.slot] ?? 0) + (weights[second.slot] ?? 0)
    const score = (weight * Math.min(first.strength, second.strength)) / distance ** 2
    bestOfPair.set(pair, Math.max(bestOfPair.get(pair) ?? 0, score))
  }

  let previous: Match | undefined
  turns.forEach(({ matches }) =>
    matches.forEach((match) => {
      if (previous !== undefined) consider(previous, match)
      previous = match
    }),
  )
  return [...bestOfPair.values()].reduce((sum, score) => sum + score, 0)
}
