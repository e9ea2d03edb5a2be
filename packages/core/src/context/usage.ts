// A model's entry keeps its `usage` as it was given, and each SDK has its own names for the counts.
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type { Entry } from "./Entry.ts"

/** Tokens that a model read and wrote. What it read from a cache counts as input, and its reasoning as output. */
export const Usage = Schema.Struct({ inputTokens: Schema.Int, outputTokens: Schema.Int, totalTokens: Schema.Int })
/** Tokens that a model read and wrote. What it read from a cache counts as input, and its reasoning as output. */
export type Usage = typeof Usage.Type

/** Of each list, the first sum that is not zero counts. Anthropic and litany count cached tokens apart. */
const INPUT_SUMS = [
  ["input_total_tokens"],
  ["prompt_tokens"],
  ["inputTokens"],
  ["input_tokens", "cache_read_tokens", "cache_write_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"],
]
const OUTPUT_SUMS = [["output_tokens"], ["completion_tokens"], ["outputTokens"]]

const isCount = Schema.is(Schema.Natural)

const sum = (counts: ReadonlyArray<number>): number => counts.reduce((total, count) => total + count, 0)

const usage = (inputTokens: number, outputTokens: number): Usage => ({
  inputTokens,
  outputTokens,
  totalTokens: inputTokens + outputTokens,
})

/** The tokens in what Effect AI, Anthropic, OpenAI, Vercel's SDK or litany reported. Anything else counts as none. */
export const readUsage = (reported: unknown): Usage => {
  const fields = Predicate.isObject(reported) ? reported : {}
  const countOf = (sums: ReadonlyArray<ReadonlyArray<string>>) =>
    sums.map((names) => sum(names.map((name) => fields[name]).filter(isCount))).find((count) => count > 0) ?? 0
  return usage(countOf(INPUT_SUMS), countOf(OUTPUT_SUMS))
}

export const sumUsage = (usages: ReadonlyArray<Usage>): Usage =>
  usage(sum(usages.map(({ inputTokens }) => inputTokens)), sum(usages.map(({ outputTokens }) => outputTokens)))

/** A provider pauses a long turn of its own tools, and expects to be called again. What it said so far is no answer. */
export const isPaused = (entry: Entry | undefined): boolean =>
  entry?.kind === "model" && Predicate.isObject(entry.usage) && entry.usage.finish_reason === "pause"
