import * as Predicate from "effect/Predicate"
import { type Fields, fieldsOf, listOf, textOf } from "../fields.ts"
import type { MessageFormat } from "./Format.ts"
import { partsOf, readMessage, speakerOf, timeIn } from "./shared/messages.ts"

/** A part has no type: the key that is set gives it. Python dumps have every other key too, as null. */
const typeOf = (part: Fields): string | undefined =>
  typeof part.text === "string"
    ? "text"
    : Object.keys(part).find((key) => Predicate.isNotNullish(part[key]) && !key.startsWith("thought"))

const isOwnPart = (part: Fields): boolean => /^text$|^function_?(?:call|response)$|_?data$/i.test(typeOf(part) ?? "")

/** Gemini's parts, each with the `type` that other APIs give theirs. */
export const typedParts = (parts: unknown): ReadonlyArray<Fields> =>
  partsOf(parts).map((part) => ({ type: typeOf(part), ...part }))

/** The Gemini API's `contents` and `candidates`. */
export const gemini: MessageFormat<"gemini"> = {
  name: "gemini",
  kind: "message",
  recognises: (message) => {
    if (Predicate.isNullish(message.parts) || message.content) return false
    if (textOf(message.role)) return speakerOf(message.role) !== undefined
    // With no role it is the user's, unless it has other fields: then it is some app's, which says elsewhere who spoke.
    const isBare = Object.keys(message).every((key) => key === "parts" || key === "role")
    return isBare && listOf(message.parts).map(fieldsOf).some(isOwnPart)
  },
  messagesIn: (body) => [
    ...(Predicate.isObject(body.contents) ? [body.contents] : listOf(body.contents ?? body.history)),
    ...listOf(body.candidates)
      .slice(0, 1)
      .map((candidate) => ({ role: "model", ...fieldsOf(fieldsOf(candidate).content) })),
  ],
  read: (message, dialog) => {
    readMessage(dialog, textOf(message.role) ?? "user", typedParts(message.parts), timeIn(message))
  },
}
