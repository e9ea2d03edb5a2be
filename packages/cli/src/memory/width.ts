// Fits lines to a terminal. Into a pipe or a file, nothing is cut or wrapped.
import { isTerminal } from "../stdout.ts"

/** How many columns a line may take. */
export const columns = (): number => (isTerminal() && process.stdout.columns) || Infinity

const widthOfCharacter = (character: string): number => {
  if (character <= "~") return 1
  if (/[\p{Mn}\p{Cf}]/u.test(character)) return character === "\ufe0f" ? 1 : 0
  const isWide =
    /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\u{20000}-\u{3fffd}]/u
  return isWide.test(character) ? 2 : 1
}

/** The columns that printable text takes. */
export const widthOf = (text: string): number =>
  Array.from(text, widthOfCharacter).reduce((sum, width) => sum + width, 0)

/** How much of a text fits in `room`, as an index into it. It is at least one character. */
const endWithin = (text: string, room: number): number => {
  if (room === Infinity) return text.length
  let end = 0
  let width = 0
  for (const character of text) {
    width += widthOfCharacter(character)
    if (width > room && end > 0) break
    end += character.length
  }
  return end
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
