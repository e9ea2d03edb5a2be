import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { Transcript } from "../../Transcript.ts"
import { type Reason, TranscriptError } from "../../TranscriptError.ts"
import { nothingDropped } from "../8-dialog/Dialog.ts"
import type { Input } from "../Input.ts"
import { Recogniser } from "./Recogniser.ts"

/** LangChain's message classes have their role only in their JSON. */
const asJson = (message: unknown): unknown =>
  Predicate.hasProperty(message, "toJSON") && typeof message.toJSON === "function" ? message.toJSON() : message

/** The one conversation in messages that are parsed already, and so skip the earlier stages. */
export const readList = Effect.fnUntraced(function* (
  messages: ReadonlyArray<unknown>,
  input: Input,
): Effect.fn.Return<Transcript, TranscriptError> {
  const { name, onWarning } = input
  const refuse = (reason: Reason): TranscriptError => new TranscriptError({ input: name, reason })
  const warnings = new Set<string>()
  const recogniser = new Recogniser(input, (warning) => warnings.add(`${name}: ${warning}`))
  recogniser.push(messages.map(asJson))
  recogniser.end()

  const [found, another] = recogniser.transcripts
  if (recogniser.excess !== undefined) return yield* refuse(recogniser.excess)
  if (another !== undefined) {
    return yield* refuse({ _tag: "NotUnderstood", detail: "it holds more than one conversation" })
  }
  if (found === undefined && messages.length > 0) {
    return yield* refuse({ _tag: "NotUnderstood", detail: "its messages are in no known format" })
  }
  for (const warning of warnings) yield* onWarning(warning)
  return found ?? { conversation: { sessionId: name, turns: [] }, dropped: nothingDropped() }
})
