import { displayWidth } from "effect/cli/CliOutput"
// Fits lines to a terminal. Into a pipe or a file, nothing is cut or wrapped.
import { isTerminal } from "../stdout.ts"

/** How many columns a line may take. */
export const columns = (): number => (isTerminal() && process.stdout.columns) || Infinity

/** Each of these takes one column. Most lines have no others, and the segmenter that the rest need is slow to load. */
const isPlain = (text: string): boolean => /^[ -~¡-¬®-ɏ‐-‧─-╿]*$/.test(text)

/** The columns that printable text takes. */
export const widthOf = (text: string): number => (isPlain(text) ? text.length : displayWidth(text))

let segmenter: Intl.Segmenter | undefined

/** How much of a text fits in `room`, as an index into it. It is at least one character. */
const endWithin = (text: string, room: number): number => {
  if (room === Infinity || isPlain(text)) return Math.min(text.length, Math.max(1, room))
  let width = 0
  for (const { segment, index } of (segmenter ??= new Intl.Segmenter()).segment(text)) {
    width += widthOf(segment)
    if (width > room && index > 0) return index
  }
  return text.length
}

/** A text in at most `room` columns, with `…` if it was cut. */
export const fit = (text: string, room = columns()): string =>
  endWithin(text, room) === text.length ? text : `${text.slice(0, endWithin(text, room - 1))}…`

/** Where each line starts and ends if a text is wrapped to `room` columns, at spaces where it can be. */
export const lineSpans = (text: string, room: number): ReadonlyArray<readonly [start: number, end: number]> => {
  const spans: Array<readonly [number, number]> = []
  for (let start = 0; start < text.length;) {
    const limit = start + endWithin(text.slice(start), room)
    const lastSpace = limit < text.length ? text.lastIndexOf(" ", limit) : -1
    const end = lastSpace > start ? lastSpace : limit
    spans.push([start, end])
    start = text[end] === " " ? end + 1 : end
  }
  return spans
}

/** A text as lines that fit, each after `indent`. */
export const wrap = (text: string, indent = ""): ReadonlyArray<string> =>
  lineSpans(text, columns() - indent.length).map((span) => indent + text.slice(...span))
