import type { ComponentChildren } from "preact"
import { visible } from "../lib/visible.ts"

/** Finds what is to be marked: the words of a hit, or the text that is being found. */
export type Marks = RegExp | undefined

/** The start and end of a mark. */
type Range = readonly [number, number]

/** How often one word is marked in one text. One letter in a long turn would otherwise make a million elements. */
export const MOST_MARKS = 1000

/** Whether a text has anything to mark. */
export const hasMarks = (text: string, marks: Marks): boolean => marks !== undefined && text.search(marks) >= 0

/** Stored text, with these ranges of it marked. They must be in order. */
export const withRanges = (text: string, ranges: ReadonlyArray<Range>): ComponentChildren => {
  const pieces: Array<ComponentChildren> = []
  let done = 0
  for (const [start, end] of ranges) {
    if (start < done) continue
    pieces.push(visible(text.slice(done, start)), <mark>{visible(text.slice(start, end))}</mark>)
    done = end
  }
  return [...pieces, visible(text.slice(done))]
}

/** A common word does not use up a rare one's share. */
const rangesIn = (text: string, marks: Marks, most: number): ReadonlyArray<Range> => {
  const ranges: Array<Range> = []
  const counts = new Map<string, number>()
  for (const { index, 0: word } of marks === undefined ? [] : text.matchAll(marks)) {
    const count = counts.get(word) ?? 0
    counts.set(word, count + 1)
    if (count < most) ranges.push([index, index + word.length])
  }
  return ranges
}

/** Stored text, with whatever `marks` finds in it marked. */
export const marked = (text: string, marks: Marks, most = MOST_MARKS): ComponentChildren =>
  marks === undefined ? visible(text) : withRanges(text, rangesIn(text, marks, most))

/** Marks the pieces of a text, which must be given in order. One mark may run through several. */
export type Marker = (piece: string) => ComponentChildren

export const markerFor = (text: string, marks: Marks): Marker => {
  const ranges = rangesIn(text, marks, MOST_MARKS)
  let done = 0
  return (piece) => {
    const [from, to] = [done, done + piece.length]
    done = to
    const within = ranges.filter(([start, end]) => start < to && end > from)
    return withRanges(
      piece,
      within.map(([start, end]) => [Math.max(start, from) - from, Math.min(end, to) - from]),
    )
  }
}
