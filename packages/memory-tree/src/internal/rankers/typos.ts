// A word that no session has is tried with one typo corrected.
import * as Effect from "effect/Effect"
import { type Term, termOf } from "../../text/terms.ts"
import { visitWords, type Word } from "../../text/words.ts"
import { addTo } from "../addTo.ts"
import { holdersIn } from "../index/postings.ts"
import { decodeTermStream } from "../index/termStream.ts"
import { mayBeMistyped, type Correction, correctionsOf, spellingAmong } from "../search/typos.ts"
import { runsOfGuesses } from "../sql/indexRows.ts"
import { partsAt, termsOf } from "../sql/leafRows.ts"
import type { Namespace } from "../sql/Namespace.ts"
import type { Ranker, Search, WordSearch } from "./Ranker.ts"

/** A query with more unknown words than this is about something else, or is a pasted log. */
const MAX_TYPOS = 3
/** So many sessions are read for a word's spelling, since one may have only "linearly" where others have "linear". */
const WITNESSES = 8

const isUnknown = ({ shortlist, inFootprints }: WordSearch, { terms: [whole, ...parts] }: Word): boolean => {
  const isKnown = (term: Term): boolean => shortlist.weights.has(term) || inFootprints(term).size > 0
  return !isKnown(whole) && !(parts.length > 0 && parts.every(isKnown))
}

/** How a leaf spells a term, if that is one of these corrections or a form of one. */
const spellingIn = Effect.fnUntraced(function* (
  db: Namespace,
  leaf: number,
  term: Term,
  corrections: ReadonlyArray<Correction>,
) {
  const parts = (yield* termsOf(db, [leaf])).get(leaf) ?? []
  const address = parts.find((part) => decodeTermStream(part.terms).includes(term))
  const turns = address === undefined ? [] : ((yield* partsAt(db, [address])).get(leaf)?.turns ?? [])

  const written = new Map<string, string>()
  for (const { content } of turns) {
    visitWords(content, {
      word: ({ terms, folded }, start, end) => {
        if (terms[0] === term) written.set(folded, content.slice(start, end))
        if (!terms.includes(term, 1)) return
        // It is a part of a name, such as `retry` in `maxRetryCount`.
        const part = corrections.find(({ spelling }) => folded.includes(spelling))?.spelling
        if (part !== undefined) written.set(part, part)
      },
    })
  }
  return spellingAmong(corrections, written)
})

/** The word that was most likely meant. How common it is counts for less than the typo, since people search for rare words. */
const meantBy = Effect.fnUntraced(function* (db: Namespace, word: Word, isAllowed: (leaf: number) => boolean) {
  const byTerm = new Map<Term, Array<Correction>>()
  for (const correction of correctionsOf(word.folded)) addTo(byTerm, termOf(correction.spelling), correction)

  const known = [...(yield* runsOfGuesses(db, new Set(byTerm.keys())))].map(([term, runs]) => {
    const corrections = byTerm.get(term) ?? []
    const holders = holdersIn(runs).filter(isAllowed)
    return {
      term,
      corrections,
      witnesses: holders.slice(-WITNESSES),
      merit: (corrections[0]?.likelihood ?? 0) + Math.log(holders.length) / 2,
    }
  })
  for (const { term, corrections, witnesses } of known.sort((a, b) => b.merit - a.merit || a.term - b.term)) {
    for (const leaf of witnesses) {
      const spelling = yield* spellingIn(db, leaf, term, corrections)
      if (spelling !== undefined) return spelling
    }
  }
  return undefined
})

/** The query with its typos corrected, from the sessions that the search may see. Nothing, if it has none. */
export const withoutTypos = Effect.fnUntraced(function* (
  { db, words, isAllowed }: Search,
  rankers: ReadonlyArray<Ranker>,
  text: string,
) {
  const unknown = words.query.words.filter((word) => isUnknown(words, word))
  if (unknown.length === 0 || unknown.length > MAX_TYPOS) return undefined
  const meant = new Map<string, string>()
  for (const word of unknown.filter(mayBeMistyped)) {
    if (rankers.some(({ knowsWord }) => knowsWord?.(word.folded))) continue
    const spelling = yield* meantBy(db, word, isAllowed)
    if (spelling !== undefined) meant.set(word.folded, spelling)
  }
  if (meant.size === 0) return undefined

  let corrected = ""
  let readUpTo = 0
  visitWords(text, {
    word: ({ folded }, start, end) => {
      if (!meant.has(folded)) return
      corrected += text.slice(readUpTo, start) + meant.get(folded)
      readUpTo = end
    },
  })
  return corrected + text.slice(readUpTo)
})
