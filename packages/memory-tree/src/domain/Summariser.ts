import * as Context from "effect/Context"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Turn } from "forkleaf/core"
import { opening } from "../text/clip.ts"

/** What a `Summariser` is asked to summarise: some sessions, or some summaries of the level below. */
export interface SummaryRequest {
  /** Oldest first. */
  readonly children: ReadonlyArray<{
    readonly title: string
    readonly timestamp: DateTime.Utc
    /** A leaf's Markdown, or a lower summary. It may be long. */
    readonly text: string
    /** A leaf's turns. A summary has none. */
    readonly turns?: ReadonlyArray<Pick<Turn, "role" | "content">> | undefined
  }>
  /** A longer answer is cut to this. */
  readonly maxTokens: number
}

/** A summariser wrote no summary. Nothing is lost, and a later `seal` tries again. */
export class SummariserError extends Schema.TaggedError<SummariserError>()("SummariserError", {
  message: Schema.String,
  cause: Schema.optional(Schema.Defect()),
}) {}

/** A name, and the function that writes the text of a summary. */
export interface Summariser {
  /** Stored with each summary. `extractive` is the default's, which never overwrites another's work. */
  readonly name: string
  readonly summarise: (request: SummaryRequest) => Effect.Effect<string, SummariserError>
}

/** The default summariser. It quotes from each child. */
export const extractive: Summariser = {
  name: "extractive",
  summarise: (request) => Effect.sync(() => extractSummary(request)),
}

/** Writes the text of summaries. The default quotes each child, needs no model, and is deterministic. */
export const Summariser: Context.Reference<Summariser> = Context.Reference("forkleaf/memory-tree/Summariser", {
  defaultValue: () => extractive,
})

/** A dated line for each child with quotes beneath it. The children share the budget equally, so none is left out. */
export const extractSummary = ({ children, maxTokens }: SummaryRequest): string =>
  children.map((child) => section(child, Math.floor((maxTokens * 4) / children.length))).join("\n")

type Child = SummaryRequest["children"][number]

const QUOTE_BYTES = 160
const MAX_QUOTES = 12
/** A prompt shorter than this, such as "yes, go on", says nothing by itself. */
const SHORTEST_PROMPT = 20

const section = (child: Child, bytes: number): string => {
  const heading = opening(`- ${DateTime.formatIsoDate(child.timestamp)} ${child.title}`, bytes - 1)
  const room = bytes - Buffer.byteLength(heading) - 1
  const quotes = child.turns
    ? quotesOf(child, Math.min(MAX_QUOTES, Math.floor(room / (QUOTE_BYTES * 0.75))))
    : linesOf(child, Math.floor(room / (QUOTE_BYTES / 2)))
  const bytesEach = Math.floor(room / quotes.length) - "  \n".length
  return [heading, ...quotes.map((quote) => `  ${opening(quote, bytesEach)}`)].join("\n")
}

/** What was asked along the way, and how it ended. The opening is left out when the title already quotes it. */
const quotesOf = ({ title, turns = [] }: Child, count: number): ReadonlyArray<string> => {
  const said = turns.filter((turn) => turn.role !== "system" && /\S/.test(turn.content))
  const worthQuoting = said.filter(({ role, content }, index) => {
    if (index === 0 && opening(content, QUOTE_BYTES) === title) return false
    const isPrompt = role !== "assistant" && content.length >= SHORTEST_PROMPT
    return isPrompt || index === said.length - 1
  })
  return spread(worthQuoting, count).map(
    ({ role, content }) => `${opening(role, 24)}: ${opening(content, QUOTE_BYTES * 2)}`,
  )
}

/** The headings of a lower summary of ours, or any lines of someone else's. */
const linesOf = ({ text }: Child, count: number): ReadonlyArray<string> => {
  const lines = text.split("\n").filter((line) => /\S/.test(line))
  const headings = lines.filter((line) => line.startsWith("- "))
  return spread(headings.length > 0 ? headings : lines, count).map((line) => line.replace(/^- /, ""))
}

/** `count` items, evenly spread from the first to the last. */
const spread = <A>(items: ReadonlyArray<A>, count: number): ReadonlyArray<A> => {
  if (items.length <= count) return items
  const picks = Array.from({ length: count }, (_, index) =>
    Math.round((index * (items.length - 1)) / Math.max(1, count - 1)),
  )
  return picks.flatMap((index) => items[index] ?? [])
}
