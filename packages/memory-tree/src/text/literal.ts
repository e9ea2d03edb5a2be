import { escape } from "effect/RegExp"

/** A stretch of a text. */
export interface Span {
  readonly start: number
  readonly end: number
}

/** Finds the first place of something in a text, of those that pass `isRight`. */
type Finder = (text: string, isRight?: (place: Span) => boolean) => Span | undefined

/** V8 refuses a pattern of some thousand characters, so a long text is matched in pieces. */
const pieces = /(?:\r\n|[^]){1,500}/gu

const patternOf = (piece: string, flags: string): RegExp =>
  new RegExp(escape(piece).replace(/\r?\n/g, "\\r?\\n"), flags)

/** Where a text ends if these patterns match it one after the other from `start`. */
const endAfter = (patterns: ReadonlyArray<RegExp>, text: string, start: number): number | undefined => {
  let at = start
  for (const pattern of patterns) {
    pattern.lastIndex = at
    if (!pattern.test(text)) return undefined
    at = pattern.lastIndex
  }
  return at
}

/** Finds a text as it is written, in any letter case and with either line end. */
export const finderOf = (wanted: string): Finder => {
  const [first = "", ...others] = wanted.match(pieces) ?? []
  // A lookahead consumes nothing, so places that overlap are all tried.
  const starts = new RegExp(`(?=${patternOf(first, "u").source})`, "giu")
  const patterns = [first, ...others].map((piece) => patternOf(piece, "iuy"))
  return (text, isRight = () => true) => {
    for (const { index: start } of text.matchAll(starts)) {
      const end = endAfter(patterns, text, start)
      if (end !== undefined && isRight({ start, end })) return { start, end }
    }
    return undefined
  }
}

/**
 * The longest piece of a text that a database can look for in any letter case: one without line ends, or letters
 * outside ASCII that have two cases. It is in lower case, and may be empty.
 */
export const plainPieceOf = (text: string): string => {
  const plain = text.split(/[\r\n]|(?![a-zA-Z])\p{Changes_When_Casemapped}/u)
  return plain.reduce((longest, piece) => (piece.length > longest.length ? piece : longest)).toLowerCase()
}
