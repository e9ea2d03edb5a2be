import * as Schema from "effect/Schema"

/** A call was refused before anything was stored. */
export class IngestError extends Schema.TaggedError<IngestError>()("IngestError", {
  reason: Schema.Union([
    Schema.TaggedStruct("InvalidInput", { detail: Schema.String }),
    Schema.TaggedStruct("SeveralConversations", {}),
    Schema.TaggedStruct("NoSuchSession", { path: Schema.String }),
  ]),
}) {
  override get message(): string {
    const { reason } = this
    switch (reason._tag) {
      case "InvalidInput":
        return `Nothing was read: ${reason.detail}. Correct it and try again.`
      case "SeveralConversations":
        return "Nothing was archived: sessionId names one conversation, and the input has more. Leave it out."
      case "NoSuchSession":
        return `${reason.path} does not exist, so there is nothing to archive`
    }
  }
}
