// The words that a mistyped one may have been meant as. The index holds only hashes, so each is made and looked up.
import { stem } from "porter2"
import { stopWords } from "../../text/english.ts"
import type { Word } from "../../text/words.ts"

/** A word that is one typo from the typed one, and how likely such a typo is. */
export interface Correction {
  readonly spelling: string
  readonly likelihood: number
}

const ALPHABET = "abcdefghijklmnopqrstuvwxyz"
/** A short word is one letter from many others that are no typos. Below this, only a swapped or a lost letter counts. */
const SHORTEST_FOR_ANY_TYPO = 5
/** People seldom get a word's first letter wrong. */
const FIRST_LETTER_PENALTY = 2

/** Only words of letters are corrected. In a number, a version or a hash, another digit is another thing. */
export const mayBeMistyped = ({ folded }: Word): boolean => /^\p{Ll}{4,32}$/u.test(folded)

/** Every word that differs from this one by a letter swapped, doubled, lost, added or changed. The likeliest first. */
export const correctionsOf = (word: string): ReadonlyArray<Correction> => {
  const likelihoods = new Map<string, number>()
  const offer = (spelling: string, likelihood: number): void => {
    const adjusted = spelling[0] === word[0] ? likelihood : likelihood - FIRST_LETTER_PENALTY
    likelihoods.set(spelling, Math.max(adjusted, likelihoods.get(spelling) ?? -Infinity))
  }
  const letters = new Set(/[a-z]/.test(word) ? ALPHABET + word : word)
  const isLong = word.length >= SHORTEST_FOR_ANY_TYPO

  for (let at = 0; at <= word.length; at++) {
    const before = word.slice(0, at)
    const [first = "", second = ""] = word.slice(at)
    offer(before + second + first + word.slice(at + 2), 3)
    for (const letter of letters) offer(before + letter + word.slice(at), letter === first ? 3 : 2)
    if (!isLong) continue
    offer(before + word.slice(at + 1), first === second ? 3 : 1)
    for (const letter of letters) offer(before + letter + word.slice(at + 1), 0)
  }
  const others = [...likelihoods].filter(([spelling]) => spelling !== word && !stopWords.has(spelling))
  return others.map(([spelling, likelihood]) => ({ spelling, likelihood })).sort((a, b) => b.likelihood - a.likelihood)
}

const withoutEnding = (word: string): string => word.replace(/(?:e?s|ed|ing|e)$/, "")

/**
 * Which of some corrections, all of one term, is a real word. `written` has the words with that term in some text, folded
 * and as they stand. The term alone does not tell: "eleph" has the stem of "elephant", and hashes collide.
 */
export const spellingAmong = (
  corrections: ReadonlyArray<Correction>,
  written: ReadonlyMap<string, string>,
): string | undefined => {
  const spellings = corrections.map(({ spelling }) => spelling)
  const [asWritten] = spellings.flatMap((spelling) => written.get(spelling) ?? [])
  const isFormOf = (spelling: string, word: string): boolean => {
    const hasSuffix = stem(spelling) !== spelling
    return hasSuffix ? word.includes(spelling.slice(0, 3)) : withoutEnding(word).endsWith(spelling)
  }
  return asWritten ?? spellings.find((spelling) => [...written.keys()].some((word) => isFormOf(spelling, word)))
}
