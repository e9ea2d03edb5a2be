// An entry of its own, so that only those who import it load Effect AI and the tokenizer.
import { EmbeddingModel } from "effect/ai/EmbeddingModel"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { decodeInput, Options } from "#core/input/decode"
import { EmbedError } from "./domain/embedding.ts"
import { makeHashingModel } from "./models/hashing.ts"
import { fullName } from "./models/load.ts"
import { loadLocal } from "./models/local.ts"
import { DEFAULT_MODEL, ModelSettings, Pooling, ProvidedModel, Threads } from "./models/Model.ts"

const decode = <A>(callee: string, schema: Schema.Decoder<A>, options: unknown): Effect.Effect<A, EmbedError> =>
  Effect.mapError(decodeInput(callee, schema, options), (reason) => new EmbedError({ reason }))

/** What the memory remembers of a model that a program brings. */
export interface EmbedderOptions {
  /** It stands for the vectors that the model gives, so another model needs another name. */
  readonly name: string
  /** Put before each query, and before each passage, for a model that was trained so. */
  readonly queryPrefix?: string | undefined
  readonly passagePrefix?: string | undefined
}

const EmbedderOptions = Options(Struct.pick(ModelSettings.fields, ["name", "queryPrefix", "passagePrefix"]))

/** Has `embed` and `search` use the `EmbeddingModel`. Provide it to the `MemoryTree`'s Layer, or to one call. */
export const layerEmbedder = (options: EmbedderOptions): Layer.Layer<never, EmbedError, EmbeddingModel> =>
  Layer.effect(
    ProvidedModel,
    Effect.gen(function* () {
      const settings = yield* decode("layerEmbedder", EmbedderOptions, options)
      return { settings, model: yield* EmbeddingModel, timeout: Duration.minutes(2) }
    }),
  )

/** Which local model to load, and how to run it. */
export interface LocalModelOptions {
  /** A Hugging Face name or a folder, with ONNX weights. The default is `Xenova/all-MiniLM-L6-v2`. */
  readonly model?: string | undefined
  /** The default is `mean`. */
  readonly pooling?: "mean" | "cls" | "last" | undefined
  /** The default is half the cores. */
  readonly threads?: number | undefined
}

const LocalModelOptions = Options({
  model: Schema.optional(Schema.String),
  pooling: Schema.optional(Pooling),
  threads: Schema.optional(Threads),
})

/** An `EmbeddingModel` that runs on this machine, and is downloaded if need be. It needs `onnxruntime-node`. */
export const layerLocalModel = (options: LocalModelOptions = {}): Layer.Layer<EmbeddingModel, EmbedError> =>
  Layer.effect(
    EmbeddingModel,
    Effect.gen(function* () {
      const { model = DEFAULT_MODEL, pooling, threads } = yield* decode("layerLocalModel", LocalModelOptions, options)
      const download = { onProgress: () => Effect.void }
      return (yield* loadLocal({ name: fullName(model), pooling }, { threads, download })).model
    }),
  )

const HashingOptions = Options({ synonyms: Schema.optional(Schema.Array(Schema.Array(Schema.String))) })

/** An `EmbeddingModel` for tests, with nothing to install. Texts are close if they share words, or words of one group. */
export const layerHashingModel = (
  options: { readonly synonyms?: ReadonlyArray<ReadonlyArray<string>> | undefined } = {},
): Layer.Layer<EmbeddingModel, EmbedError> =>
  Layer.effect(
    EmbeddingModel,
    Effect.flatMap(decode("layerHashingModel", HashingOptions, options), ({ synonyms = [] }) =>
      makeHashingModel(synonyms),
    ),
  )
