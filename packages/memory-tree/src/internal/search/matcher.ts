import type { Term } from "../../text/terms.ts"
import type { ParsedQuery } from "./query.ts"

/** A query laid out for scanning. Each of its terms that occurs in the memory has a slot: its place in `weights`. */
export interface Matcher {
  readonly weights: ReadonlyArray<number>
  readonly slots: ReadonlyMap<Term, number>
  /** Each way to match a whole word of the query, as the slots that must stand in a row. */
  readonly wholeWords: ReadonlyArray<ReadonlyArray<number>>
  /** `pairKey` of each two slots that are neighbours in the query, in that order. */
  readonly pairs: ReadonlySet<number>
  readonly speakers: ReadonlySet<Term>
  /** How many different terms the query has, whether they occur or not. */
  readonly termCount: number
  /** How many of those make nearly all of the query. */
  readonly nearlyAll: number
}

/** The slot of a term that occurs nowhere in the memory. */
const ABSENT = -1
/** More than a query can have, since the shortlist keeps only its rarest terms. */
const MAX_SLOTS = 256

/** Two slots as one number, for a `Set`. */
export const pairKey = (first: number, second: number): number => first * MAX_SLOTS + second

/** Lays a query out, given the weight of each of its terms that occurs in the memory. */
export const makeMatcher = (query: ParsedQuery, weights: ReadonlyMap<Term, number>): Matcher => {
  const { speakers, aliases } = query
  const words = query.words.map((word) => word.terms)
  const slots = new Map([...weights.keys()].map((term, slot) => [term, slot]))
  const slotOf = (term: Term): number => slots.get(term) ?? ABSENT
  for (const [alias, term] of aliases) if (slots.has(term)) slots.set(alias, slotOf(term))

  const distinctWords = [...new Map(words.map((word) => [word[0], word])).values()]
  const wholeWords = distinctWords
    .flatMap(([whole, ...parts]) => [[slotOf(whole)], parts.map(slotOf)])
    .filter((row) => row.length > 0 && !row.includes(ABSENT))

  // A name such as `maxRetries` stands here as its parts.
  const inOrder = words.flatMap(([whole, ...parts]) => (parts.length > 0 ? parts : [whole])).map(slotOf)
  const pairs = new Set<number>()
  let previous = ABSENT
  for (const slot of inOrder) {
    if (previous !== ABSENT && slot !== ABSENT && slot !== previous) pairs.add(pairKey(previous, slot))
    previous = slot
  }

  const termCount = new Set(words.flat()).size
  const nearlyAll = Math.ceil(termCount * 0.75)
  return { weights: [...weights.values()], slots, wholeWords, pairs, speakers, termCount, nearlyAll }
}
