// A footprint is in the same index as the dialog, under terms of its own. So it changes no word's rarity, and no length.
import type { Footprint } from "forkleaf/core"
import { errorTerms, readErrorLine } from "../../text/errorLines.ts"
import { lastName } from "../../text/paths.ts"
import { isMarker, LAST_MARKER, type Term, termOf } from "../../text/terms.ts"
import { visitWords, type Word } from "../../text/words.ts"

/** Any fixed number would do. Stores depend on it. */
const FOOTPRINT_MASK = 0x666f6f74
/** The shortest hash that git takes. */
const SHORTEST_HASH = 4

/** The term that stands for a word when it is in a footprint. */
export const inFootprint = (term: Term): Term => {
  const masked = term ^ FOOTPRINT_MASK
  return isMarker(masked) ? LAST_MARKER + 1 : masked
}

/** The term of every session that edited a file of this name, in any folder. */
export const fileTerm = (path: string): Term => termOf(`file ${lastName(path)}`)

/** The term of every session that made a commit whose hash starts like this one. */
export const commitTerm = (hash: string): Term => termOf(`commit ${hash.slice(0, SHORTEST_HASH).toLowerCase()}`)

/** A footprint's terms. Each counts once, however often it is there. */
export const footprintTerms = (footprint: Footprint | undefined): ReadonlySet<Term> => {
  if (footprint === undefined) return new Set()
  const { files, commands, commits, errors = [], branch = "" } = footprint
  const ofErrors = errors.flatMap((error) => error.split("\n").map(readErrorLine).flatMap(errorTerms))
  const terms = new Set([...files.map(fileTerm), ...commits.map(commitTerm), ...ofErrors])
  const visitor = {
    word: (word: Word): void => {
      for (const term of word.terms) terms.add(inFootprint(term))
    },
  }
  for (const text of [...files, ...commands, ...commits, ...errors, branch]) visitWords(text, visitor)
  return terms
}
