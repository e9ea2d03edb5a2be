// The index shortlists sessions by BM25. The best few are then read closely, term by term, and scored on all signals.
import * as Effect from "effect/Effect"
import type { Term } from "../../text/terms.ts"
import { inFootprint } from "../index/footprintTerms.ts"
import { holdersIn, LENGTH } from "../index/postings.ts"
import { makeMatcher, type Matcher } from "../search/matcher.ts"
import { matchLeaf } from "../search/matches.ts"
import { passageOf } from "../search/passage.ts"
import { parseQuery } from "../search/query.ts"
import { isWeak, sharesOf } from "../search/share.ts"
import { best, shortlist } from "../search/shortlist.ts"
import { type Evidence, evidenceOf, weigh } from "../search/signals.ts"
import { runsOf } from "../sql/indexRows.ts"
import { type IndexedPart, partsAt, termsOf } from "../sql/leafRows.ts"
import type { Namespace } from "../sql/Namespace.ts"
import type { Quote, ReadRanker, WordSearch } from "./Ranker.ts"

const CLOSE_READS = 20
const MAX_ROUNDS = 20
/** Reading stops once this share of the wanted leaves has been found to say something. */
const ENOUGH_ANSWERS = 0.75

/** Finds, scores and quotes sessions by the words of the query. */
export const byWords: ReadRanker = () =>
  Effect.succeed({
    candidates: ({ words, limit, isAllowed }) => words.best(Math.max(CLOSE_READS, limit * 2), isAllowed),
    scores: ({ words }, candidates) => words.scores(candidates),
    quotes: ({ words, passageLength }, hits) => words.quotes(hits, passageLength),
  })

/** What a close read of one leaf found. */
interface Reading extends Evidence {
  readonly leaf: number
  /** The first turn of the part that holds `bestTurn`. */
  readonly firstTurn: number
  readonly onlyAsks: boolean
  readonly isUnanswered: boolean
}

const readingOf = (
  matcher: Matcher,
  leaf: number,
  parts: ReadonlyArray<IndexedPart>,
  averageLength: number,
): Reading | undefined => {
  const { turns, onlyAsks, isUnanswered } = matchLeaf(matcher, parts)
  const evidence = evidenceOf(matcher, turns, averageLength)
  if (evidence === undefined) return undefined
  const firstTurn = parts.findLast((part) => part.firstTurn <= evidence.bestTurn.number)?.firstTurn ?? 0
  return { ...evidence, leaf, firstTurn, onlyAsks, isUnanswered }
}

/** Looks the words of a query up in the index. What it gives is good for the current snapshot only. */
export const lookUpWords = Effect.fnUntraced(function* (db: Namespace, text: string) {
  const query = parseQuery(text)
  const ownTerms = query.words.flatMap((word) => word.terms)
  const dialogTerms = new Set([LENGTH, ...ownTerms, ...query.aliases.keys()])
  const runs = yield* runsOf(db, new Set([...dialogTerms, ...ownTerms.map(inFootprint)]))
  const list = shortlist(new Map([...runs].filter(([term]) => dialogTerms.has(term))), query.aliases)
  const matcher = makeMatcher(query, list.weights)
  const shareOf = sharesOf(query, list)

  const footprintHolders = new Map<Term, ReadonlySet<number>>()
  const inFootprints = (term: Term): ReadonlySet<number> => {
    const holders = footprintHolders.get(term) ?? new Set(holdersIn(runs.get(inFootprint(term)) ?? []))
    footprintHolders.set(term, holders)
    return holders
  }

  /** Each leaf is read once. One that has only scraps of the query's words has no reading. */
  const readings = new Map<number, Reading | undefined>()
  const read = Effect.fnUntraced(function* (leaves: ReadonlyArray<number>) {
    const unread = leaves.filter((leaf) => !readings.has(leaf))
    for (const [leaf, parts] of yield* termsOf(db, unread)) {
      readings.set(leaf, readingOf(matcher, leaf, parts, list.averageLength))
    }
    return leaves.flatMap((leaf) => readings.get(leaf) ?? [])
  })

  const shareIn = (leaf: number): number => {
    const slotsNearby = readings.get(leaf)?.slotsNearby
    return shareOf(new Set(ownTerms.filter((term) => slotsNearby?.has(matcher.slots.get(term) ?? -1))))
  }

  return {
    query,
    shortlist: list,
    inFootprints,
    shareOf,
    shareIn,

    // Reads further down the list while too many of its best are scraps of a name, or earlier askings of the query.
    best: Effect.fnUntraced(function* (count, isWanted) {
      const leaves = list.leaves.filter(isWanted)
      const rounds = Math.min(MAX_ROUNDS, Math.ceil(leaves.length / count))
      const found: Array<number> = []
      let answers = 0
      for (let round = 0; round < rounds && answers < count * ENOUGH_ANSWERS; round++) {
        const next = best(leaves, list.scores, (round + 1) * count).slice(round * count)
        for (const { leaf, onlyAsks } of yield* read(next)) {
          found.push(leaf)
          if (!onlyAsks) answers++
        }
      }
      return found
    }),

    scores: (leaves) => Effect.map(read(leaves), weigh),

    isUnanswered: (leaf) => readings.get(leaf)?.isUnanswered ?? false,

    quotes: Effect.fnUntraced(function* (leaves, passageLength) {
      const hits = yield* read(leaves)
      const parts = yield* partsAt(db, hits)
      const quotes = new Map<number, Quote>()
      for (const { leaf, firstTurn, bestTurn } of hits) {
        const turn = parts.get(leaf)?.turns[bestTurn.number - firstTurn]
        if (turn === undefined) continue
        // The title is stored as turn 0, which no reader could ask for.
        const number = Math.max(1, bestTurn.number)
        quotes.set(leaf, {
          turn: number,
          role: turn.role,
          ...passageOf(matcher, bestTurn, turn.content, passageLength),
          ...(isWeak(query, shareIn(leaf)) && { weak: true }),
        })
      }
      return quotes
    }),
  } satisfies WordSearch
})
