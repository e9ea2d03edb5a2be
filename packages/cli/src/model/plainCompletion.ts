import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Reshape } from "#memory-tree/models/endpoint"

const Part = Schema.Struct({
  type: Schema.optional(Schema.String),
  text: Schema.optional(Schema.Unknown),
  /** Gemini's mark on reasoning. */
  thought: Schema.optional(Schema.Unknown),
})

const Choice = Schema.Struct({
  finish_reason: Schema.optional(Schema.NullOr(Schema.String)),
  message: Schema.Struct({
    content: Schema.optional(
      Schema.NullOr(Schema.Union([Schema.String, Schema.Array(Schema.Union([Schema.String, Part]))])),
    ),
    refusal: Schema.optional(Schema.NullOr(Schema.String)),
  }),
})

const Usage = Schema.Struct({ prompt_tokens: Schema.optional(Schema.NullOr(Schema.Int)) })

const decodeCompletion = Schema.decodeUnknownOption(
  Schema.fromJsonString(
    Schema.Struct({ choices: Schema.NonEmptyArray(Choice), usage: Schema.optional(Schema.NullOr(Usage)) }),
  ),
)

/** Only what is known to be the answer, so that no kind of reasoning gets by. */
const answerIn = (part: string | typeof Part.Type): string => {
  if (typeof part === "string") return part
  const isAnswer = ["text", "output_text"].includes(part.type ?? "text") && !part.thought
  return isAnswer && typeof part.text === "string" ? part.text : ""
}

/** An ending that is not known to be a natural one counts as a cut. */
const endingOf = (reason: string): string => {
  if (/^(?:|stop|stop_sequence|eos|eos_token|end|end_turn|completed?|finished)$/i.test(reason)) return "stop"
  if (/filter|safety|refus|recitation|block|prohibited|sensitive|guardrail/i.test(reason)) return "content_filter"
  return reason === "tool_calls" ? reason : "length"
}

const plainChoice = ({ finish_reason, message }: typeof Choice.Type): object => {
  const parts = typeof message.content === "string" ? [message.content] : (message.content ?? [])
  const isRefused =
    Boolean(message.refusal) || parts.some((part) => typeof part !== "string" && part.type === "refusal")
  return {
    index: 0,
    finish_reason: isRefused ? "content_filter" : endingOf(finish_reason ?? ""),
    message: { content: parts.map(answerIn).join("") },
  }
}

/** A completion with only its text, how it ended, and how much of the prompt was read. */
export const plainCompletion: Reshape = (body) =>
  Option.map(decodeCompletion(body), ({ choices: [choice], usage }) => {
    const read = usage?.prompt_tokens ?? 0
    const plainUsage = { prompt_tokens: read, completion_tokens: 0, total_tokens: read }
    return { id: "", model: "", created: 0, choices: [plainChoice(choice)], usage: plainUsage }
  })
