/** A part of a text, from `start` up to but not including `end`. */
export interface Span {
  readonly start: number
  readonly end: number
}

/**
 * Says where a text has secrets of one form, from left to right and with no overlap.
 * Its time must be linear in the text, so each of its patterns
 * either fails within a bounded distance or consumes what it has read.
 */
export type Finder = (text: string) => Iterable<Span>

/** Where a match is in its text or, given `offset`, in the text that this one was cut from. */
export const spanOf = (match: RegExpExecArray, offset = 0): Span => ({
  start: offset + match.index,
  end: offset + match.index + match[0].length,
})

/** `matchAll` copies its pattern, which costs more than searching a short text. Most texts have no match, and skip that. */
export const matchesOf = (pattern: RegExp, text: string): Iterable<RegExpExecArray> =>
  text.search(pattern) === -1 ? [] : text.matchAll(pattern)

/** Asks `secretAfter` at each match of `clue`, except inside a secret that is already found. */
export const findAfter = (clue: RegExp, secretAfter: (text: string, clue: Span) => Span | undefined): Finder =>
  function* (text) {
    let readUpTo = 0
    for (const match of matchesOf(clue, text)) {
      const secret = match.index < readUpTo ? undefined : secretAfter(text, spanOf(match))
      if (secret === undefined) continue
      readUpTo = secret.end
      yield secret
    }
  }

/** One pattern that matches where any of these does, so that each can have a line and a comment of its own. */
export const anyOf = (patterns: ReadonlyArray<RegExp>, flags = ""): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), flags)

/** The words of a list that is written with spaces between them. */
export const wordSet = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/))

/** The words of a name in any convention, in lower case: `X-Api-Key`, `xApiKey` and `X_API_KEY` have the same. */
export const wordsOf = (name: string): ReadonlyArray<string> =>
  (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []).map((word) => word.toLowerCase())
