import type * as Effect from "effect/Effect"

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
