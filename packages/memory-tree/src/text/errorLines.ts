// An error comes back with another folder, line number or time, and is the same error. Stores depend on these rules.
import { lastName } from "./paths.ts"
import { type Term, termOf } from "./terms.ts"

/** A line's words without its numbers and paths, and the last names of those paths. */
export interface ErrorLine {
  readonly words: ReadonlyArray<string>
  readonly names: ReadonlyArray<string>
}

/** One slash alone may part a test from its case, and one dot a package from its function. */
const isPath = (token: string): boolean =>
  /^(?:[a-z]:|\.{0,2}|~)[/\\]|[/\\].*[/\\]|[/\\].*\.\w+(?:\W|$)|\.\w+[:(]\d/i.test(token)

/** Numbers, times and hashes. A code such as `TS2345` is a word. */
const varies = (word: string): boolean => /^\d|^(?=.*\d)[\da-f]{7,}$/.test(word)

const wordsIn = (text: string): ReadonlyArray<string> =>
  (text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? []).filter((word) => !varies(word))

const LONGEST_LINE = 2000

export const readErrorLine = (line: string): ErrorLine => {
  const tokens = line.slice(0, LONGEST_LINE).split(/[\s"'`]+/)
  return {
    words: tokens.filter((token) => !isPath(token)).flatMap(wordsIn),
    names: tokens.filter(isPath).flatMap((path) => wordsIn(lastName(path))),
  }
}

/** A longer line may have been cut, where it was stored or where it was copied. */
const WORDS_COMPARED = 16

/** The term of every line that says the same, and the term of those that say it of the same files. */
export const errorTerms = ({ words, names }: ErrorLine): ReadonlyArray<Term> => {
  if (words.length < 2) return []
  const message = words.slice(0, WORDS_COMPARED).join(" ")
  return [termOf(`error ${message}`), termOf(`error ${message} in ${names.join(" ")}`)]
}
