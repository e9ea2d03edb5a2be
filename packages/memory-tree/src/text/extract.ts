// The text of a summary that no model writes.
import * as DateTime from "effect/DateTime"
import { opening } from "./clip.ts"
import type { Gist } from "./gist.ts"

/** One child of a summary. */
export interface Entry {
  readonly title: string
  readonly timestamp: DateTime.Utc
  /** A session's gist, or the text of a lower summary. */
  readonly about: Gist | string
}

/** A line that is cut shorter than this says too little to be worth its room. */
const SHORTEST_LINE_BYTES = 80

/** A dated line for each child with quotes beneath it. The children share the budget equally, so none is left out. */
export const extractSummary = (entries: ReadonlyArray<Entry>, maxTokens: number): string =>
  entries.map((entry) => section(entry, Math.floor((maxTokens * 4) / entries.length))).join("\n")

const section = ({ title, timestamp, about }: Entry, bytes: number): string => {
  const heading = opening(`- ${DateTime.formatIsoDate(timestamp)} ${title}`, bytes - 1)
  const room = bytes - Buffer.byteLength(heading) - 1
  const all = typeof about === "string" ? linesOfSummary(about) : linesOfGist(about, title)
  const lines = spread(all, Math.floor(room / SHORTEST_LINE_BYTES))
  const bytesEach = Math.floor(room / lines.length) - "  \n".length
  return [heading, ...lines.map((line) => `  ${opening(line, bytesEach)}`)].join("\n")
}

/** What was asked is left out if the title is all of it. */
const linesOfGist = ({ asked, ended }: Gist, title: string): ReadonlyArray<string> => [
  ...(title.startsWith(asked) ? [] : [`asked: ${asked}`]),
  ...(ended === "" ? [] : [`ended: ${ended}`]),
]

/** The headings of a lower summary of ours, or any lines of someone else's. */
const linesOfSummary = (text: string): ReadonlyArray<string> => {
  const lines = text.split("\n").filter((line) => /\S/.test(line))
  const headings = lines.filter((line) => line.startsWith("- "))
  return (headings.length > 0 ? headings : lines).map((line) => line.replace(/^- /, ""))
}

/** `count` items, evenly spread from the first to the last. */
const spread = <A>(items: ReadonlyArray<A>, count: number): ReadonlyArray<A> => {
  if (items.length <= count) return items
  const picks = Array.from({ length: count }, (_, index) =>
    Math.round((index * (items.length - 1)) / Math.max(1, count - 1)),
  )
  return picks.flatMap((index) => items[index] ?? [])
}
