import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { cleanConversation, Conversation } from "forkleaf/core"
import type { Dialog } from "../8-dialog/Dialog.ts"
import { type Fields, fieldsOf, listOf, wordOf } from "../fields.ts"
import type { ConversationFormat } from "./Format.ts"

const decode = Schema.decodeUnknownResult(
  Schema.toType(Schema.Struct({ ...Conversation.fields, sessionId: Schema.optional(Schema.String) })),
)

/** Other programs write null for what is absent, and spell a time as they like. */
const tidy = (fields: Fields, dialog: Dialog): Fields =>
  Object.fromEntries(
    Object.entries({ ...fields, timestamp: dialog.timeOf(fields.timestamp) }).filter(([, value]) =>
      Predicate.isNotNullish(value),
    ),
  )

const tidyFootprint = (given: unknown, dialog: Dialog): unknown =>
  Predicate.isObject(given) ? { files: [], commands: [], commits: [], ...tidy(given, dialog) } : (given ?? undefined)

/** Another program's line may use these names for something else. In an export, only lines with no turns have them. */
const ownFields = (value: Fields): Fields => ({
  ...value,
  places: undefined,
  fingerprint: value.forgotten === true ? value.fingerprint : undefined,
  rules: value.sessionId === "" && listOf(value.turns).length === 0 ? value.rules : undefined,
})

/** Our own format: a `Conversation` a line, taken verbatim. */
export const turns: ConversationFormat<"turns"> = {
  name: "turns",
  kind: "conversation",
  recognises: (value) =>
    typeof value.sessionId === "string"
      ? "turns" in value || value.forgotten === true
      : listOf(value.turns).some((turn) => "role" in fieldsOf(turn)),
  read: (value, dialog) => {
    const given = value.turns ?? (value.forgotten === true ? [] : undefined)
    const tidied = Array.isArray(given) ? given.map((turn) => tidy(fieldsOf(turn), dialog)) : given
    const decoded = decode({
      ...tidy(ownFields(value), dialog),
      turns: tidied,
      footprint: tidyFootprint(value.footprint, dialog),
    })
    if (Result.isFailure(decoded)) return `not a valid conversation (${decoded.failure.message.replace(/\s+/g, " ")})`
    const { turns: all, ...details } = decoded.success
    dialog.restore(cleanConversation(all))
    if (dialog.turns.some(({ role }) => wordOf(role) === "tool")) {
      dialog.warn('a tool turn was kept, since this format is taken verbatim; spell its role "tool" to drop it')
    }
    dialog.drop("toolResults", all.length - dialog.turns.length)
    dialog.drop("toolCalls", all.filter((turn) => turn.toolCallsJson !== undefined).length)
    // The `source` key is there even when empty, so that the format's name does not take its place.
    return { ...details, source: details.source, dialog }
  },
}
