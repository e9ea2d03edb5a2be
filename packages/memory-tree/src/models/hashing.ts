import { createHash } from "node:crypto"
import * as EmbeddingModel from "effect/ai/EmbeddingModel"
import * as Effect from "effect/Effect"
import { stopWords } from "../text/english.ts"

/** One for each bit of a word's SHA-256. */
const DIMENSIONS = 256

/** A model with no weights: a text's vector is the sum of its words' hashes, and synonyms share a hash. */
export const makeHashingModel = (
  synonyms: ReadonlyArray<ReadonlyArray<string>>,
): Effect.Effect<EmbeddingModel.EmbeddingModel> => {
  const meanings = new Map(synonyms.flatMap((group) => group.map((word) => [word.toLowerCase(), group.join(" ")])))

  const vectorOf = (text: string): Array<number> => {
    const words = (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !stopWords.has(word))
    const hashes = words.map((word) =>
      createHash("sha256")
        .update(meanings.get(word) ?? word)
        .digest(),
    )
    const signOf = (hash: Buffer, bit: number): number => (hash.readUInt8(bit >> 3) & (1 << (bit % 8)) ? 1 : -1)
    return Array.from({ length: DIMENSIONS }, (_, bit) => hashes.reduce((sum, hash) => sum + signOf(hash, bit), 0))
  }

  return EmbeddingModel.make({
    embedMany: ({ inputs }) =>
      Effect.sync(() => ({ results: inputs.map(vectorOf), usage: { inputTokens: undefined } })),
  })
}
