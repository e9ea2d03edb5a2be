import { escape } from "effect/RegExp"
import type { ComponentChildren } from "preact"
import { visible } from "../lib/visible.ts"

/** Finds what is to be marked: the words of a hit, or the text that is being found. */
export type Marks = RegExp | undefined

/** The start and end of a mark. */
type Range = readonly [number, number]

/** How often one word is marked in one text. One letter in a long turn would otherwise make a million elements. */
export const MOST_MARKS = 1000

/** Finds any of these texts, in any letter case. */
export const marksOf = (texts: ReadonlyArray<string>): Marks => {
  const literals = texts
    .filter((text) => text !== "")
    .toSorted((a, b) => b.length - a.length)
    .map(escape)
  return literals.length === 0 ? undefined : new RegExp(literals.join("|"), "giu")
}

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

/** Stored text, with whatever `marks` finds in it marked. A common word does not use up a rare one's share. */
export const marked = (text: string, marks: Marks, most = MOST_MARKS): ComponentChildren => {
  if (marks === undefined) return visible(text)
  const ranges: Array<Range> = []
  const counts = new Map<string, number>()
  for (const { index, 0: word } of text.matchAll(marks)) {
    const count = counts.get(word) ?? 0
    counts.set(word, count + 1)
    if (count < most) ranges.push([index, index + word.length])
  }
  return withRanges(text, ranges)
}
