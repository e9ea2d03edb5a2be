import { readFile } from "node:fs/promises"
import { availableParallelism } from "node:os"
import { Tokenizer } from "@huggingface/tokenizers"
import * as AiError from "effect/ai/AiError"
import * as EmbeddingModel from "effect/ai/EmbeddingModel"
import * as Effect from "effect/Effect"
import type { InferenceSession, Tensor } from "onnxruntime-common"
import { isInOtherLanguage } from "./languages.ts"
import { attempt, DEFAULT_MODEL, type LoadedModel, type LoadOptions, type ModelSettings } from "./Model.ts"
import { findModelFiles, type ModelFiles } from "./modelFiles.ts"
import { loadRuntime, type Runtime } from "./runtime.ts"
import { readerOf } from "./scripts.ts"

/** The memory that a run takes grows with the square of this. */
const MAX_TOKENS = 512
/** More than those tokens can hold. The tokenizer never stops by itself, so a long text is cut first. */
const MAX_CHARACTERS = MAX_TOKENS * 10

const sessionOptions: InferenceSession.SessionOptions = {
  // Its failures come back as errors, so it need not print them.
  logSeverityLevel: 4,
  // By default its idle threads spin, which pegs their cores and starves other work.
  extra: { session: { intra_op: { allow_spinning: "0" } } },
}

const loadTokenizer = async (files: ModelFiles): Promise<{ tokenizer: Tokenizer; maxTokens: number }> => {
  const config = JSON.parse(await readFile(files.tokenizerConfig, "utf8"))
  const tokenizer = new Tokenizer(JSON.parse(await readFile(files.tokenizer, "utf8")), config)
  return { tokenizer, maxTokens: Math.min(MAX_TOKENS, Number(config.model_max_length) || MAX_TOKENS) }
}

/** Decoded, since a tokenizer that works on bytes spells them as Latin letters. */
function* vocabularyOf(tokenizer: Tokenizer): Iterable<string> {
  for (const entry of tokenizer.get_vocab().keys()) yield tokenizer.decoder?.decode([entry]) ?? entry
}

/** A text that is too long keeps its last token, which marks the end. */
const truncated = (ids: ReadonlyArray<number>, maxTokens: number): ReadonlyArray<number> =>
  ids.length <= maxTokens ? ids : [...ids.slice(0, maxTokens - 1), ...ids.slice(-1)]

const inputsOf = (runtime: Runtime, ids: ReadonlyArray<number>): InferenceSession.FeedsType => {
  const tensor = (valueOf: (id: number, position: number) => number): Tensor =>
    new runtime.Tensor(
      "int64",
      BigInt64Array.from(ids, (id, position) => BigInt(valueOf(id, position))),
      [1, ids.length],
    )
  // The runtime takes those that the model has.
  return {
    input_ids: tensor((id) => id),
    attention_mask: tensor(() => 1),
    token_type_ids: tensor(() => 0),
    position_ids: tensor((_, position) => position),
  }
}

/** One vector, of length 1, from the vectors of a text's tokens. An output that is pooled already has only one. */
const pool = ({ data, dims }: Tensor, pooling: ModelSettings["pooling"] = "mean"): Array<number> => {
  const size = dims.at(-1) ?? 0
  const tokens = data as Float32Array
  const pooled = { mean: tokens, cls: tokens.subarray(0, size), last: tokens.subarray(-size) }[pooling]
  const sum = new Float64Array(size)
  for (let at = 0; at < pooled.length; at++) sum[at % size] = (sum[at % size] ?? 0) + (pooled[at] ?? 0)
  const length = Math.hypot(...sum) || 1
  return Array.from(sum, (value) => value / length)
}

const failedWith = (cause: unknown): AiError.AiError =>
  AiError.make({
    module: "LocalEmbeddingModel",
    method: "embedMany",
    reason: new AiError.UnknownError({ description: String(cause) }),
  })

/** Loads a model with ONNX weights. A text that it cannot read gets a vector of zeros. */
export const loadLocal = Effect.fn("loadLocalModel")(function* (settings: ModelSettings, options: LoadOptions) {
  const { name, pooling } = settings
  // The runtime comes first, so that nothing is downloaded in vain.
  const runtime = yield* loadRuntime(name)
  const files = yield* findModelFiles(settings, options)
  const { tokenizer, maxTokens } = yield* attempt(name, "reading its tokenizer", () => loadTokenizer(files))
  const threads = options.threads ?? Math.max(1, Math.floor(availableParallelism() / 2))
  const session = yield* Effect.acquireRelease(
    attempt(name, `reading ${files.weights}`, () =>
      runtime.InferenceSession.create(files.weights, { ...sessionOptions, intraOpNumThreads: threads }),
    ),
    (opened) => Effect.promise(() => opened.release()),
  )
  const outputName = session.outputNames.find((one) => one === "sentence_embedding") ?? session.outputNames[0] ?? ""
  const knowsScript = readerOf(() => vocabularyOf(tokenizer))
  const canRead = (text: string): boolean => knowsScript(text) && !(name === DEFAULT_MODEL && isInOtherLanguage(text))

  // Some vocabularies have a word only with the space before it, and others make a token of that space.
  const knowsWord = (word: string): boolean =>
    canRead(word) && [word, ` ${word}`].some((text) => tokenizer.tokenize(text).length === 1)

  const vectorOf = async (text: string): Promise<Array<number>> => {
    const isReadable = canRead(text)
    const ids = truncated(tokenizer.encode(isReadable ? text : "").ids, maxTokens)
    const { [outputName]: output } = await session.run(inputsOf(runtime, ids), [outputName])
    const vector = output === undefined ? [] : pool(output, pooling)
    return isReadable ? vector : vector.fill(0)
  }

  // One text a run: nothing is padded, and an 8-bit model's vector does not depend on the texts beside it.
  const embedOne = (text: string): Effect.Effect<Array<number>, AiError.AiError> =>
    Effect.tryPromise({ try: () => vectorOf(text.slice(0, MAX_CHARACTERS)), catch: failedWith })
  const model = yield* EmbeddingModel.make({
    embedMany: ({ inputs }) =>
      Effect.map(Effect.forEach(inputs, embedOne), (results) => ({ results, usage: { inputTokens: undefined } })),
  })
  return { settings: { ...settings, revision: files.revision }, model, knowsWord } satisfies LoadedModel
})
