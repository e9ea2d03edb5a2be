import * as Context from "effect/Context"
import type * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InvalidInput, type Turn } from "forkleaf/core"
import { extractSummary } from "../text/extract.ts"
import { gistOf } from "../text/gist.ts"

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
  /** Set if the summariser's own options are at fault. */
  reason: Schema.optional(InvalidInput),
  cause: Schema.optional(Schema.Defect()),
}) {}

/** A name, and the function that writes the text of a summary. */
export interface Summariser {
  /** Stored with each summary. `extractive` is the default's, which never overwrites another's work. */
  readonly name: string
  readonly summarise: (request: SummaryRequest) => Effect.Effect<string, SummariserError>
}

/** The default summariser. It quotes what was asked in each session, and how it ended. */
export const extractive: Summariser = {
  name: "extractive",
  summarise: ({ children, maxTokens }) =>
    Effect.sync(() => {
      const entries = children.map((child) => ({
        title: child.title,
        timestamp: child.timestamp,
        about: child.turns ? gistOf(child.turns, child.title) : child.text,
      }))
      return extractSummary(entries, maxTokens)
    }),
}

/** Writes the text of summaries. The default quotes each child, needs no model, and is deterministic. */
export const Summariser: Context.Reference<Summariser> = Context.Reference("forkleaf/memory-tree/Summariser", {
  defaultValue: () => extractive,
})
