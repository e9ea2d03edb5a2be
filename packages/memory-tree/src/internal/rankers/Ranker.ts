// A ranker is one way of telling which sessions a query is about: its words, say, or a date that it names.
// To add one, write a `ReadRanker` and list it in `operations/search.ts`.
import type * as Effect from "effect/Effect"
import type { SearchHit } from "../../domain/nodes.ts"
import type { Term } from "../../text/terms.ts"
import type { ParsedQuery } from "../search/query.ts"
import type { Shortlist } from "../search/shortlist.ts"
import type { Namespace, Query } from "../sql/Namespace.ts"

/** The part of a hit that shows why it was found. */
export type Quote = Pick<SearchHit, "turn" | "role" | "passage" | "highlights" | "weak">

/** A ranker has any of these steps. They run in this order, in one snapshot, and know a leaf by its key. */
export interface Ranker {
  /** Whether it knows a word that no session has. Such a word is no typo, and is not corrected. */
  readonly knowsWord?: ((word: string) => boolean) | undefined
  /** The source: leaves that are worth ranking, beside those that earlier rankers have `found`. */
  readonly candidates?: (search: Search, found: ReadonlySet<number>) => Query<ReadonlyArray<number>>
  /**
   * The signal: what it adds to the score of each candidate, whichever ranker found it. One that it leaves out gains
   * nothing. For scale, words give the best candidate up to 4, and the query as it is written adds 5.
   * `soFar` has the sums of the earlier rankers.
   */
  readonly scores?: (
    search: Search,
    candidates: ReadonlyArray<number>,
    soFar: ReadonlyMap<number, number>,
  ) => Query<ReadonlyMap<number, number>>
  /** What to show of these hits. Of the rankers that can quote, a hit goes to the one that scored it highest. */
  readonly quotes?: (search: Search, hits: ReadonlyArray<number>) => Query<ReadonlyMap<number, Quote>>
  /** What to show of hits whose quote is weak or missing. One that it leaves out keeps what it has. */
  readonly quotesInPlaceOfWeak?: (search: Search, hits: ReadonlyArray<number>) => Query<ReadonlyMap<number, Quote>>
}

/** Finds a ranker in the text of a query, if it has one. No transaction is open yet, so this is the place for slow work. */
export type ReadRanker = (query: string) => Effect.Effect<Ranker | undefined>

/** What every ranker is given. */
export interface Search {
  readonly db: Namespace
  /** How many hits are wanted. */
  readonly limit: number
  /** About how many characters a quote may have. */
  readonly passageLength: number
  /** Whether a leaf passes the caller's filters. One that does not is dropped, so a source need not spend a place on it. */
  readonly isAllowed: (leaf: number) => boolean
  /** A set that has every allowed leaf, if the filters give one. */
  readonly within: ReadonlySet<number> | undefined
  readonly words: WordSearch
}

/** The query's words, looked up in the index once for all rankers. */
export interface WordSearch {
  readonly query: ParsedQuery
  /** What the index says of the query's words in dialog. */
  readonly shortlist: Shortlist
  /** The leaves whose footprint has one of the query's words. */
  readonly inFootprints: (term: Term) => ReadonlySet<number>
  /** How much of the query some of its terms are, from 0 to 1. The rarer a word, the more it counts. */
  readonly shareOf: (terms: ReadonlySet<Term>) => number
  /** About `count` leaves that match the words best, among those that pass `isWanted`. */
  readonly best: (count: number, isWanted: (leaf: number) => boolean) => Query<ReadonlyArray<number>>
  readonly scores: (leaves: ReadonlyArray<number>) => Query<ReadonlyMap<number, number>>
  /** The share of the query that is around the best turn of a leaf that `scores` has read. */
  readonly shareIn: (leaf: number) => number
  /** Whether a leaf that `scores` has read only asks the query, and is told "I don't know". */
  readonly isUnanswered: (leaf: number) => boolean
  /** The best passage of each of these leaves. */
  readonly quotes: (leaves: ReadonlyArray<number>, passageLength: number) => Query<ReadonlyMap<number, Quote>>
}
