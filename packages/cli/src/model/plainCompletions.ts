import * as Effect from "effect/Effect"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientResponse from "effect/http/HttpClientResponse"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"

// Servers that call themselves OpenAI-compatible differ in their answers, and Effect's client reads only OpenAI's own.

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

const decodeCompletion = Schema.decodeUnknownOption(
  Schema.fromJsonString(Schema.Struct({ choices: Schema.NonEmptyArray(Choice) })),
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

/** Gives each completion OpenAI's own shape, with its text and how it ended. Any other response is left as it is. */
export const plainCompletions = (client: HttpClient.HttpClient): HttpClient.HttpClient =>
  HttpClient.transformResponse(
    client,
    Effect.flatMap(
      Effect.fnUntraced(function* (response) {
        const completion = response.status === 200 ? decodeCompletion(yield* response.text) : Option.none()
        if (Option.isNone(completion)) return response
        const plain = { id: "", model: "", created: 0, choices: [plainChoice(completion.value.choices[0])] }
        return HttpClientResponse.fromWeb(response.request, Response.json(plain))
      }),
    ),
  )
