// A word that no session has is tried with one slip mended.
import * as Effect from "effect/Effect"
import { type Term, termOf } from "../../text/terms.ts"
import { visitWords, type Word } from "../../text/words.ts"
import { addTo } from "../addTo.ts"
import { holdersIn } from "../index/postings.ts"
import { decodeTermStream } from "../index/termStream.ts"
import { mayBeMistyped, type Mending, mendingsOf, spellingAmong } from "../search/slips.ts"
import { runsOfGuesses } from "../sql/indexRows.ts"
import { partsAt, termsOf } from "../sql/leafRows.ts"
import type { Namespace } from "../sql/Namespace.ts"
import type { Clue, Search, WordSearch } from "./Clue.ts"

/** A query with more unknown words than this is about something else, or is a pasted log. */
const MAX_SLIPS = 3
/** So many sessions are read for a word's spelling, since one may have only "linearly" where others have "linear". */
const WITNESSES = 8

const isUnknown = ({ shortlist, inFootprints }: WordSearch, { terms: [whole, ...parts] }: Word): boolean => {
  const isKnown = (term: Term): boolean => shortlist.weights.has(term) || inFootprints(term).size > 0
  return !isKnown(whole) && !(parts.length > 0 && parts.every(isKnown))
}

/** How a leaf spells a term, if that is one of these mendings or a form of one. */
const spellingIn = Effect.fnUntraced(function* (
  db: Namespace,
  leaf: number,
  term: Term,
  mendings: ReadonlyArray<Mending>,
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
        const part = mendings.find(({ spelling }) => folded.includes(spelling))?.spelling
        if (part !== undefined) written.set(part, part)
      },
    })
  }
  return spellingAmong(mendings, written)
})

/** The word that was most likely meant. How common it is counts for less than the slip, since people search for rare words. */
const meantBy = Effect.fnUntraced(function* (db: Namespace, word: Word, isAllowed: (leaf: number) => boolean) {
  const byTerm = new Map<Term, Array<Mending>>()
  for (const mending of mendingsOf(word.folded)) addTo(byTerm, termOf(mending.spelling), mending)

  const known = [...(yield* runsOfGuesses(db, new Set(byTerm.keys())))].map(([term, runs]) => {
    const mendings = byTerm.get(term) ?? []
    const holders = holdersIn(runs).filter(isAllowed)
    return {
      term,
      mendings,
      witnesses: holders.slice(-WITNESSES),
      merit: (mendings[0]?.likelihood ?? 0) + Math.log(holders.length) / 2,
    }
  })
  for (const { term, mendings, witnesses } of known.sort((a, b) => b.merit - a.merit || a.term - b.term)) {
    for (const leaf of witnesses) {
      const spelling = yield* spellingIn(db, leaf, term, mendings)
      if (spelling !== undefined) return spelling
    }
  }
  return undefined
})

/** The query with its slips mended, from the sessions that the search may see. Nothing, if it has none. */
export const mended = Effect.fnUntraced(function* (
  { db, words, isAllowed }: Search,
  clues: ReadonlyArray<Clue>,
  text: string,
) {
  const unknown = words.query.words.filter((word) => isUnknown(words, word))
  if (unknown.length === 0 || unknown.length > MAX_SLIPS) return undefined
  const meant = new Map<string, string>()
  for (const word of unknown.filter(mayBeMistyped)) {
    if (clues.some(({ knowsWord }) => knowsWord?.(word.folded))) continue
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
