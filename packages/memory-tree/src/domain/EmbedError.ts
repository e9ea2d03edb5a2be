import * as Schema from "effect/Schema"

const ofModel = { model: Schema.String, detail: Schema.String }

const EmbedErrorReason = Schema.Union([
  Schema.TaggedStruct("RuntimeMissing", { command: Schema.String }),
  Schema.TaggedStruct("ModelUnavailable", ofModel),
  Schema.TaggedStruct("ModelFailed", ofModel),
  Schema.TaggedStruct("PgvectorMissing", { detail: Schema.String }),
  Schema.TaggedStruct("Busy", {}),
])

/** Sessions could not be embedded. Vectors that were already made stay, and search by words still works. */
export class EmbedError extends Schema.TaggedError<EmbedError>()("EmbedError", {
  reason: EmbedErrorReason,
  cause: Schema.optional(Schema.Defect()),
}) {
  override get message(): string {
    const { reason } = this
    switch (reason._tag) {
      case "RuntimeMissing":
        return `A local model needs onnxruntime-node, which is not installed. Install it with: ${reason.command}`
      case "ModelUnavailable":
        return `Cannot load the model ${reason.model}: ${reason.detail}`
      case "ModelFailed":
        return `The model ${reason.model} gave no usable vectors: ${reason.detail}`
      case "PgvectorMissing":
        return `Search by meaning on PostgreSQL needs the pgvector extension: ${reason.detail}`
      case "Busy":
        return "Another process is embedding this memory. Change the model once it has finished."
    }
  }
}
