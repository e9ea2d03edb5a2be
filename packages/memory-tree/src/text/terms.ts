import { stem } from "porter2"
import { baseForms } from "./english.ts"

// Stores hold these numbers. A change to how a word becomes a term needs a migration that indexes again.

/** A word's identity whatever its case, accents or inflection, as a 32-bit hash. Signed, so that V8 need not box it. */
export type Term = number

/** The numbers from 0 to this one are markers, never a word's term. */
export const LAST_MARKER = 7

/** Whether a number in a term stream is a marker, and no word. */
export const isMarker = (value: number): boolean => value >= 0 && value <= LAST_MARKER

const plainLetters: Readonly<Record<string, string>> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  ς: "σ",
}
const specialLetters = new RegExp(`[${Object.keys(plainLetters).join("")}]`, "g")
// Latin, Greek and Cyrillic accents, Hebrew and Arabic points, variation selectors. Other marks spell vowels.
const accents = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\ufe00-\ufe0f]/g

/** Whether a text has only printable ASCII. */
export const isAscii = (text: string): boolean => /^[ -~]*$/.test(text)

const foldUnicode = (word: string): string =>
  word
    .normalize("NFKD")
    .toLowerCase()
    .replace(accents, "")
    .replace(specialLetters, (letter) => plainLetters[letter] ?? letter)
    .normalize("NFC")

/** Lower case, with no accents, no underscores and no English clitic: `Zoë's` is `zoe`, and `don't` is `dont`. */
export const fold = (word: string): string =>
  (isAscii(word) ? word.toLowerCase() : foldUnicode(word)).replace(/['’](?:t|\w+)$|_/g, (cut) =>
    cut.endsWith("t") ? "t" : "",
  )

/** FNV-1a, then mixed, because the index picks a page by the low bits. */
const hash = (text: string): Term => {
  let value = 0x811c9dc5
  for (let index = 0; index < text.length; index++) value = Math.imul(value ^ text.charCodeAt(index), 0x01000193)
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b)
  value ^= value >>> 13
  return isMarker(value) ? LAST_MARKER + 1 : value
}

/** The term of a folded word. */
export const termOf = (folded: string): Term =>
  hash(/^[a-z]{3,40}$/.test(folded) ? stem(baseForms.get(folded) ?? folded) : folded)

/** Tells whether a term is that of any of these words. The terms are made on first use, since stemming the lists would slow every start. */
export const termSet = (words: Iterable<string>): ((term: Term) => boolean) => {
  let terms: ReadonlySet<Term> | undefined
  return (term) => {
    terms ??= new Set([...words].map(termOf))
    return terms.has(term)
  }
}
