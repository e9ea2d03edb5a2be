import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InvalidInput } from "#core/input/decode"

/** How far `embed` has come: with a file of the model, in bytes, or with the sessions. */
export type EmbedEvent =
  | {
      readonly _tag: "Downloading"
      readonly file: string
      readonly bytes: number
      readonly totalBytes: number | undefined
    }
  | { readonly _tag: "Embedding"; readonly done: number; readonly total: number }

/** Which model `embed` uses, and on which sessions. */
export interface EmbedOptions {
  /**
   * A Hugging Face name or a folder, with ONNX weights, or `openai:NAME`. The namespace remembers it, with its pooling and
   * prefixes, and a change to any of them replaces the vectors.
   */
  readonly model?: string | undefined
  /** For a local model. The default is `mean`. */
  readonly pooling?: "mean" | "cls" | "last" | undefined
  /** Put before each query, and before each passage, for a model that was trained so. */
  readonly queryPrefix?: string | undefined
  readonly passagePrefix?: string | undefined
  /** For a local model. The default is half the cores. */
  readonly threads?: number | undefined
  /** Embeds only these sessions, with the namespace's own model, and downloads nothing. With no model it does nothing. */
  readonly only?: ReadonlyArray<string> | undefined
  readonly onProgress?: ((event: EmbedEvent) => Effect.Effect<void>) | undefined
}

/** What `embed` did, in sessions. */
export interface EmbedReport {
  /** Null if search by meaning is off. */
  readonly model: string | null
  readonly embedded: number
  /** Those that still lack a vector. They are found by their words as before. */
  readonly pending: number
  /** Those in a script or a language that the model does not know. Only their words find them. */
  readonly unreadable: number
  /** True if nothing was done because another process is embedding the store. */
  readonly busy: boolean
}

const ofModel = { model: Schema.String, detail: Schema.String }

const EmbedErrorReason = Schema.Union([
  InvalidInput,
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
      case "InvalidInput":
        return reason.detail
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
