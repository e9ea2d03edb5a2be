// What the tests of search by meaning share.
import * as AiError from "effect/ai/AiError"
import * as EmbeddingModel from "effect/ai/EmbeddingModel"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import { type EmbedOptions, MemoryTree, type SearchOptions } from "forkleaf/memory-tree"
import { layerEmbedder, layerHashingModel } from "forkleaf/memory-tree/embeddings"

export const embed = (options?: EmbedOptions) => MemoryTree.use((memory) => memory.embed(options))

export const find = (query: string, options?: SearchOptions) => MemoryTree.use((memory) => memory.find(query, options))

const everyday = [
  ["car", "automobile"],
  ["broken", "faulty"],
  ["dog", "hound"],
  ["walk", "stroll"],
]

export const refusal = AiError.make({
  module: "test",
  method: "embedMany",
  reason: new AiError.InvalidRequestError({ description: "no" }),
})

interface Options {
  name?: string
  synonyms?: Array<Array<string>>
  /** Runs before each request is answered, and may fail it. */
  before?: (inputs: ReadonlyArray<string>) => Effect.Effect<unknown, AiError.AiError>
  /** Changes each vector. */
  bend?: (vector: ReadonlyArray<number>) => Array<number>
}

/** The hashing model, with a record of the texts that it was sent. */
export const testModel = ({
  name = "test",
  synonyms = everyday,
  before,
  bend = (vector) => [...vector],
}: Options = {}) => {
  const sent: Array<string> = []
  const watched = Effect.flatMap(EmbeddingModel.EmbeddingModel, (hashing) =>
    EmbeddingModel.make({
      embedMany: Effect.fnUntraced(function* ({ inputs }) {
        sent.push(...inputs)
        yield* before?.(inputs) ?? Effect.void
        const { embeddings } = yield* hashing.embedMany(inputs)
        return { results: embeddings.map(({ vector }) => bend(vector)), usage: { inputTokens: 0 } }
      }),
    }),
  )
  const layer = layerEmbedder({ name }).pipe(
    Layer.provide(Layer.effect(EmbeddingModel.EmbeddingModel, watched)),
    Layer.provide(layerHashingModel({ synonyms })),
  )
  return { sent, use: Effect.provide(layer, { local: true }) }
}

export const warningsOf = () => {
  const warnings: Array<string> = []
  const layer = Logger.layer([Logger.make(({ message }) => warnings.push(String(message)))])
  return { warnings, logged: Effect.provide(layer) }
}
