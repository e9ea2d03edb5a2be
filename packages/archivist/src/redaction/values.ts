// Where a value begins and ends.
import { anyOf, type Span } from "./Finder.ts"

/** A value is judged by this many of its characters, so that a hostile text cannot have each one read many times. */
export const JUDGED_LENGTH = 120

/** A value in a text, without its quotes. */
export interface Value extends Span {
  /** Cut at `JUDGED_LENGTH`, as `end` is. */
  readonly text: string
  readonly isQuoted: boolean
  /** Reads on to the value's real end. */
  readonly wholeSpan: () => Span
}

/** Inside a JSON string, a quote has backslashes before it. The prefixes are those of lists, Python, C# and the shell. */
const openingQuote = /^[[bru@$]?(\\{0,7})("{3}|'{3}|["'`“‘])/
const curlyQuotes: Record<string, string> = { "“": "”", "‘": "’" }
const scheme = /^(?:Bearer|Basic|Token|Bot) /i

const closingPunctuation = /(?:[,;:)\]}]|(?<!\.)\.(?!\.)|(?<!\*)\*\*(?!\*)){0,4}/
const gap = anyOf([
  /$|[\s\u2e80-\uffff“”’—]/, // Chinese and Japanese put no space after a word
  /\\{1,7}[nr"]|<\/|<br|\]\]>|\]\(|\[REDACTED /, // an escape, a tag, a link or our marker
  /["'`](?=$|[\s,;:.)\]}>/\\*"'`\u2e80-\uffff])/, // the quote that closes a string around the value
])

/** Ends a word of the shell, in which any punctuation may be a part of a password. */
export const endOfWord = new RegExp(`${closingPunctuation.source}(?:${gap.source})`)

/** Ends a value that other fields may follow: `a=1&b=2`, `a=1;b=2` or `{a:1,b:2}`. */
export const endOfField = anyOf([endOfWord, /[&;,][A-Za-z_][A-Za-z_. -]{0,30}[=:]/, /,["']/])

/** Ends a password that has spaces and no quotes. */
export const endOfLine = /$/m

/**
 * The closing quote has as many backslashes as the opening one, and is not doubled as in SQL's `'it''s'`.
 * A string that was cut off ends with its line.
 */
const endOfString = (backslashes: string, quote: string): RegExp => {
  const closing = quote === "'" ? String.raw`'(?!'\w|(?<='')\w)` : (curlyQuotes[quote] ?? quote)
  return new RegExp(String.raw`(?<!\\)\\{${backslashes.length}}${closing}|[\r\n]|$`)
}

/** Reads the value at `at`. It ends at its closing quote or, if it has none, at `endOfBare`. */
export const readValue = (text: string, at: number, endOfBare: RegExp): Value => {
  const ahead = text.slice(at, at + JUDGED_LENGTH)
  const [opening = "", backslashes = "", quote] = openingQuote.exec(ahead) ?? []
  const start = at + opening.length + (scheme.exec(ahead.slice(opening.length))?.[0].length ?? 0)
  const ending = quote === undefined ? endOfBare : endOfString(backslashes, quote)
  const endWithin = (limit: number): number => start + text.slice(start, start + limit).search(ending)
  const end = endWithin(JUDGED_LENGTH)
  const wholeSpan = (): Span => ({ start, end: endWithin(Infinity) })
  return { start, end, text: text.slice(start, end), isQuoted: quote !== undefined, wholeSpan }
}
