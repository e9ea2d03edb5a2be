// Scores only compare hits with each other. How much of the query a hit has says whether even the best is any good.
import type { Term } from "../../text/terms.ts"
import type { Word } from "../../text/words.ts"
import type { ParsedQuery } from "./query.ts"
import type { Shortlist } from "./shortlist.ts"

/** Gives the share of a query that some terms are. A word that nothing has is the rarest, and so counts the most. */
export const sharesOf = (
  query: ParsedQuery,
  { weights, highestWeight }: Shortlist,
): ((terms: ReadonlySet<Term>) => number) => {
  const words = [...new Map(query.words.map((word) => [word.terms[0], word])).values()]
  const weightOf = (some: ReadonlyArray<Word>): number =>
    some.reduce((sum, word) => sum + (weights.get(word.terms[0]) ?? highestWeight), 0)
  const total = weightOf(words)
  return (terms) => {
    const isThere = ({ terms: [whole, ...parts] }: Word): boolean =>
      terms.has(whole) || (parts.length > 0 && parts.every((part) => terms.has(part)))
    return total > 0 ? weightOf(words.filter(isThere)) / total : 0
  }
}

/** A long question has words that its answer never uses, so less of it has to be there. */
export const isWeak = ({ words }: ParsedQuery, share: number): boolean => share < (words.length <= 4 ? 0.5 : 0.35)
