// What a query has that is worth finding as it is written.
import { finderOf, type Span } from "../../text/literal.ts"
import type { Term } from "../../text/terms.ts"
import { visitWords } from "../../text/words.ts"
import { isSameCommit } from "./inFootprint.ts"

/** A text to find as it is written. */
export interface Literal {
  /** Every text that has it has this, in some letter case. */
  readonly needle: string
  /** Its first place in a text. */
  readonly findIn: (text: string) => Span | undefined
  /** The terms of its words. */
  readonly terms: ReadonlySet<Term>
  /**
   * Set if it may start or end within a word of the text, which the index knows only whole. These are the terms that
   * even such a text has.
   */
  readonly innerTerms?: ReadonlySet<Term> | undefined
}

/** A longer query is a pasted log, which no session has whole. */
const LONGEST_QUERY = 1_000
const MAX_NAMES = 3
/** The length to which git shortens a hash. */
const SHORT_HASH = 7

const termsOf = (text: string, isWanted: (start: number, end: number) => boolean = () => true): ReadonlySet<Term> => {
  const terms = new Set<Term>()
  visitWords(text, { word: (word, start, end) => isWanted(start, end) && terms.add(word.terms[0]) })
  return terms
}

/** A text wherever it stands, even within a word. */
export const anywhere = (text: string): Literal => ({
  needle: text,
  findIn: finderOf(text),
  terms: termsOf(text),
  // An apostrophe or a plus may join a word to what is cut off, as in "don't" and "C++".
  innerTerms: termsOf(text, (start, end) => /[^'’]/.test(text.slice(0, start)) && /[^'’+]/.test(text.slice(end))),
})

/** Whether a place is no part of a longer word or number: `1.2.3` is not in `1.2.34` or `1.2.3.4`. */
const standsAlone = (text: string, { start, end }: Span): boolean => {
  const isCutBefore = /(?:\w|\d\.)\w$/.test(text.slice(Math.max(0, start - 2), start + 1))
  const isCutAfter = /^\w(?:\w|\.\d)/.test(text.slice(end - 1, end + 2))
  return !isCutBefore && !isCutAfter
}

const whole = (needle: string): Literal => {
  const find = finderOf(needle)
  return { needle, findIn: (text) => find(text, (place) => standsAlone(text, place)), terms: termsOf(needle) }
}

/** A hash, written at any length. */
const hash = (wanted: string): Literal => {
  const needle = wanted.slice(0, SHORT_HASH)
  const hashes = new RegExp(`\\b${needle}[\\da-f]{0,57}\\b`, "gi")
  const findIn = (text: string): Span | undefined => {
    const match = [...text.matchAll(hashes)].find(([written]) => isSameCommit(written, wanted))
    return match && { start: match.index, end: match.index + match[0].length }
  }
  return { needle, findIn, terms: termsOf(wanted), innerTerms: new Set() }
}

const isHash = (text: string): boolean => /^[\da-f]{7,64}$/i.test(text) && /\d/.test(text)

/** A path, an address, a version or a name in code, which the index takes apart. */
const isName = (text: string): boolean => /\w[._/:=]+\w|[a-z][A-Z]|^--\w/.test(text) && text.length > 4

/** Its exact match is an earlier asking, which must not outrank the answer. */
const isQuestion = (text: string): boolean => /^(?:what|when|where|which|who|whom|whose|why|how)\b|[?？]$/i.test(text)

/** The whole query, unless it is a question or one plain word, and then each name or hash in it. */
export const literalsOf = (query: string): ReadonlyArray<Literal> => {
  if (query.length > LONGEST_QUERY) return []
  const text = query.trim().replace(/^(["`])(.+)\1$/s, "$2")
  const tokens = text.split(/\s+/).map((token) => token.replace(/^["'`(]+|["'`),.?!:;]+$/g, ""))
  const names = [...new Set(tokens.filter((token) => isHash(token) || isName(token)))].slice(0, MAX_NAMES)
  const isPhrase = termsOf(text).size > 1 && !isQuestion(text) && !names.includes(text)
  return [...(isPhrase ? [whole(text)] : []), ...names.map((name) => (isHash(name) ? hash(name) : whole(name)))]
}
