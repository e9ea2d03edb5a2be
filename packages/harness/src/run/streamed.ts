// A response that arrives in pieces, put together as if it had come whole.
import * as AiError from "effect/ai/AiError"
import * as Prompt from "effect/ai/Prompt"
import * as Response from "effect/ai/Response"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"

const brokenOff = (description: string): AiError.AiError =>
  AiError.make({ module: "Harness", method: "stream", reason: new AiError.InternalProviderError({ description }) })

/** Where each text began, its pieces as one part. Effect joins them, with their signatures. */
const joined = (parts: ReadonlyArray<Response.AnyPart>): ReadonlyArray<Response.AnyPart> =>
  parts.flatMap((part, at): ReadonlyArray<Response.AnyPart> => {
    if (part.type !== "text-start" && part.type !== "reasoning-start") return [part]
    const kind = part.type === "text-start" ? "text" : "reasoning"
    const own = parts
      .slice(at)
      .filter((piece) => piece.type.startsWith(`${kind}-`) && "id" in piece && piece.id === part.id)
    // A provider may use an id again once its text has ended.
    const end = own.findIndex(({ type }) => type === `${kind}-end`)
    const [message] = Prompt.fromResponseParts(end === -1 ? own : own.slice(0, end + 1)).content
    const [whole] = message?.role === "assistant" ? message.content : []
    return whole?.type === kind ? [Response.makePart(kind, { text: whole.text, metadata: whole.options })] : []
  })

/** A stream that ends without saying why was cut, however cleanly it closed. That is an error which can be retried. */
export const wholeResponse = Effect.fnUntraced(function* <E, R>(stream: Stream.Stream<Response.AnyPart, E, R>) {
  const parts = yield* Stream.runCollect(stream)
  const error = parts.find((part) => part.type === "error")?.error
  if (AiError.isAiError(error)) return yield* error
  if (error !== undefined) return yield* brokenOff(error instanceof Error ? error.message : JSON.stringify(error))
  if (!parts.some(({ type }) => type === "finish")) return yield* brokenOff("The stream ended before the response did")
  return joined(parts)
})
