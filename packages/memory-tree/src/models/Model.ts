// What is known of an embedding model without loading one. A search of a store with no vectors needs no more than this.
import type { EmbeddingModel } from "effect/ai/EmbeddingModel"
import * as Context from "effect/Context"
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import type * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { EmbedError, type EmbedEvent } from "../domain/embedding.ts"

/** How a local model's vectors for each token become one for the text: their mean, the first, or the last. */
export const Pooling = Schema.Literals(["mean", "cls", "last"])

export const Threads = Schema.Int.check(Schema.isBetween({ minimum: 1, maximum: 1024 }))

/** All that decides which vector a text gets. An endpoint's address and key are never part of it. */
export const ModelSettings = Schema.Struct({
  name: Schema.String,
  /** The commit of a model from the hub, or the checksum of the weights in a folder. */
  revision: Schema.optional(Schema.String),
  pooling: Schema.optional(Pooling),
  queryPrefix: Schema.optional(Schema.String),
  passagePrefix: Schema.optional(Schema.String),
})
export type ModelSettings = typeof ModelSettings.Type

export const DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
export const ENDPOINT_PREFIX = "openai:"

/** A model that is ready to run, and its settings with the revision that was found. */
export interface LoadedModel {
  readonly settings: ModelSettings
  readonly model: EmbeddingModel
  /** Whether its vocabulary has this word whole, if it shows its vocabulary. */
  readonly knowsWord?: ((word: string) => boolean) | undefined
  /** For each request, if it may be on a server. */
  readonly timeout?: Duration.Duration | undefined
  /** What must not be quoted in an error. */
  readonly key?: Redacted.Redacted | undefined
}

export type Downloading = Extract<EmbedEvent, { readonly _tag: "Downloading" }>

export interface LoadOptions {
  readonly threads?: number | undefined
  /** Without this, only files that are already on this machine are used. */
  readonly download?: { readonly onProgress: (event: Downloading) => Effect.Effect<void> } | undefined
}

/** The model that a program has brought with `layerEmbedder`. Without one, a model is loaded by its name. */
export const ProvidedModel = Context.Reference<LoadedModel | undefined>("forkleaf/memory-tree/ProvidedModel", {
  defaultValue: () => undefined,
})

export const unavailable = (model: string, detail: string, cause?: unknown): EmbedError =>
  new EmbedError({ reason: { _tag: "ModelUnavailable", model, detail }, cause })

/** Runs a step of loading a model that may throw. `step` completes the sentence "… failed". */
export const attempt = <A>(
  model: string,
  step: string,
  action: (signal: AbortSignal) => Promise<A>,
): Effect.Effect<A, EmbedError> =>
  Effect.tryPromise({ try: action, catch: (cause) => unavailable(model, `${step} failed (${whyOf(cause)}).`, cause) })

/** The deepest cause that says anything. `fetch` itself says only "fetch failed". */
export const whyOf = (thrown: unknown): string => {
  if (!(thrown instanceof Error)) return String(thrown)
  return (thrown.cause instanceof Error && whyOf(thrown.cause)) || thrown.message
}
