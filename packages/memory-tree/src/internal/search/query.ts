import { abbreviations, firstPerson, stopWords } from "../../text/english.ts"
import { type Term, termOf } from "../../text/terms.ts"
import { visitWords, type Word } from "../../text/words.ts"
import { speakerTerm } from "../index/termStream.ts"

/** What the text of a query asks for. */
export interface ParsedQuery {
  /** The words that count, in order. */
  readonly words: ReadonlyArray<Word>
  /** Whose turns count for more: anyone whom the query names, and the user if it says "I" or "my". */
  readonly speakers: ReadonlySet<Term>
  /** Other spellings to look for, each with the query's term that it counts as. */
  readonly aliases: ReadonlyMap<Term, Term>
}

const spellings = abbreviations.map((group) => group.map(termOf))

const aliasesOf = (terms: ReadonlySet<Term>): ParsedQuery["aliases"] => {
  const aliases = new Map<Term, Term>()
  for (const group of spellings) {
    const asked = group.find((term) => terms.has(term))
    if (asked === undefined) continue
    for (const alias of group) if (!terms.has(alias)) aliases.set(alias, asked)
  }
  return aliases
}

const genericSpeakers: ReadonlySet<Term> = new Set(["user", "assistant", "system", "title"].map(speakerTerm))

/** These roles are not names: "the user table" is not about who spoke. */
export const isGenericSpeaker = (speaker: Term): boolean => genericSpeakers.has(speaker)

/** In a script without spaces, a character that is part of a pair is left to the pair. */
const wordsIn = (text: string): ReadonlyArray<Word> => {
  const all: Array<{ readonly word: Word; readonly start: number; readonly end: number }> = []
  visitWords(text, { word: (word, start, end) => all.push({ word, start, end }) })
  const kept = all.filter(({ word, start, end }, index) => {
    const overlapsPrevious = (all[index - 1]?.end ?? 0) > start
    const overlapsNext = (all[index + 1]?.start ?? Infinity) < end
    return !word.isSyllable || !(overlapsPrevious || overlapsNext)
  })
  return kept.map(({ word }) => word)
}

/** Reads any text as a query. Filler such as "what" or "kind of" is left out, unless there is nothing else. */
export const parseQuery = (text: string): ParsedQuery => {
  const words = wordsIn(text)
  const isFiller = ({ folded }: Word, index: number): boolean =>
    stopWords.has(folded) || (/^(?:kind|type|sort)s?$/.test(folded) && words[index + 1]?.folded === "of")
  const distinctive = words.filter((word, index) => !isFiller(word, index))
  const named = distinctive.map((word) => word.terms[0]).filter((term) => !isGenericSpeaker(term))
  const isFirstPerson = words.some(({ folded }) => firstPerson.has(folded)) || /\bthe user(?:['’]s)?\b/i.test(text)
  return {
    words: distinctive.length > 0 ? distinctive : words,
    aliases: aliasesOf(new Set(named)),
    speakers: new Set(isFirstPerson ? [...named, speakerTerm("user")] : named),
  }
}
