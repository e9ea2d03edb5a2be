// Which words tell one piece of work from another.
import { chatter, routine, stopWords } from "./english.ts"
import { type Term, termSet } from "./terms.ts"
import { visitWords, type Word } from "./words.ts"

const isChatter = termSet(chatter)
const isRoutine = termSet(routine)

/** A word of a text, with its place there. */
export interface PlacedWord {
  readonly term: Term
  readonly kind: "filler" | "routine" | "distinctive"
  readonly start: number
  readonly end: number
}

/** Longer ones are hashes and other data. */
const LONGEST_WORD = 32

const kindOf = ({ folded, terms: [term], isSyllable }: Word): PlacedWord["kind"] => {
  if (isRoutine(term)) return "routine"
  const isNoName = folded.length < 2 || folded.length > LONGEST_WORD || /^[\da-f]*\d[\da-f]*$/.test(folded)
  return isSyllable || isNoName || stopWords.has(folded) || isChatter(term) ? "filler" : "distinctive"
}

/** A link or a long path has many words that no one said. */
const addresses = /\b[a-z]+:\/\/\S+|(?:\/[\w.@-]+){2,}\//g

/** The words of a text, but for those in links and in the folders of paths. */
export const placedWords = (text: string): ReadonlyArray<PlacedWord> => {
  const words: Array<PlacedWord> = []
  const blanked = text.includes("/") ? text.replace(addresses, (address) => "/".repeat(address.length)) : text
  visitWords(blanked, {
    word: (word, start, end) => words.push({ term: word.terms[0], kind: kindOf(word), start, end }),
  })
  return words
}

/** The distinctive words that a text repeats most, as it first spells them. */
export const mostRepeated = (text: string, count: number, atLeast: number): ReadonlyArray<string> => {
  const seen = new Map<Term, { readonly spelling: string; times: number }>()
  for (const { term, start, end } of placedWords(text).filter((word) => word.kind === "distinctive")) {
    const entry = seen.get(term) ?? { spelling: text.slice(start, end), times: 0 }
    entry.times++
    seen.set(term, entry)
  }
  // A longer word is mostly a more particular one.
  const weightOf = ({ spelling, times }: { spelling: string; times: number }): number =>
    times * Math.min(spelling.length, 12)
  const repeated = [...seen.values()].filter(({ times }) => times >= atLeast)
  return repeated
    .sort((a, b) => weightOf(b) - weightOf(a))
    .slice(0, count)
    .map(({ spelling }) => spelling)
}
