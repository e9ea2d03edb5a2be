// Finds the files of a local model: in a folder that the user names, or in the cache, which the hub fills.
import { existsSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { isAbsolute, join, posix, relative, sep } from "node:path"
import * as Effect from "effect/Effect"
import type { EmbedError } from "../domain/embedding.ts"
import { cacheFolder } from "./environment.ts"
import { checksumOf, download, type HubFile, isIntact, lookUp } from "./hub.ts"
import { attempt, DEFAULT_MODEL, type LoadOptions, type ModelSettings, unavailable } from "./Model.ts"

export interface ModelFiles {
  readonly weights: string
  readonly tokenizer: string
  readonly tokenizerConfig: string
  readonly revision: string
}

const TOKENIZER = "tokenizer.json"
const TOKENIZER_CONFIG = "tokenizer_config.json"
/** The first of these that a model has is used. The 8-bit ones are a quarter of the size, and nearly as good. */
const WEIGHTS = ["onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx"]

const PINNED_COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"
const pinnedFiles: ReadonlyArray<HubFile> = Object.entries({
  [TOKENIZER]: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
  [TOKENIZER_CONFIG]: "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
  "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}).map(([file, checksum]) => ({ model: DEFAULT_MODEL, revision: PINNED_COMMIT, file, checksum }))

const NEEDED = `${TOKENIZER}, ${TOKENIZER_CONFIG} and ONNX weights such as onnx/model.onnx`

const filesIn = (folder: string): Omit<ModelFiles, "revision"> | undefined => {
  const weights = WEIGHTS.map((file) => join(folder, file)).find(existsSync)
  const tokenizer = join(folder, TOKENIZER)
  const tokenizerConfig = join(folder, TOKENIZER_CONFIG)
  const isComplete = weights !== undefined && existsSync(tokenizer) && existsSync(tokenizerConfig)
  return isComplete ? { weights, tokenizer, tokenizerConfig } : undefined
}

const inFolder = Effect.fnUntraced(function* (folder: string) {
  const files = filesIn(folder)
  if (files === undefined) return yield* unavailable(folder, `it must be a folder with ${NEEDED}.`)
  return { ...files, revision: yield* attempt(folder, "reading its weights", () => checksumOf(files.weights)) }
})

/** What to download. The weights come first, and their commit then holds for the rest. */
const onHub = Effect.fnUntraced(function* (model: string, revision: string) {
  for (const file of WEIGHTS) {
    const weights = yield* lookUp({ model, revision, file })
    if (weights === undefined) continue
    const tokenizer = yield* lookUp({ ...weights, file: TOKENIZER })
    const config = yield* lookUp({ ...weights, file: TOKENIZER_CONFIG })
    if (tokenizer !== undefined && config !== undefined) return [tokenizer, config, weights]
  }
  return yield* unavailable(model, `the hub has no such model with ${NEEDED}.`)
})

/** The files beside the weights that they refer to, and that are not yet in the model's `folder`. */
const missingData = Effect.fnUntraced(function* (model: string, revision: string, folder: string, weights: string) {
  const onnx = yield* attempt(model, "reading its weights", () => readFile(weights))
  const missing: Array<HubFile> = []
  for (const name of dataFilesOf(onnx)) {
    const file = posix.join(relative(folder, weights).replaceAll(sep, "/"), "..", name)
    // It becomes part of a path and of a URL.
    const isPlain = file.split("/").every((part) => /^\w[\w.-]*$/.test(part))
    if (isPlain && existsSync(join(folder, file))) continue
    const wanted = isPlain ? yield* lookUp({ model, revision, file }) : undefined
    if (wanted === undefined) return yield* unavailable(model, `its weights need ${file}, which the hub does not have.`)
    missing.push(wanted)
  }
  return missing
})

const inCache = Effect.fnUntraced(function* ({ name, revision = "main" }: ModelSettings, options: LoadOptions) {
  // Both become part of a path and of a URL.
  if (!/^\w[\w.-]*\/\w[\w.-]*$/.test(name) || !/^\w+$/.test(revision)) {
    return yield* unavailable(name, "name a model of the hub as owner/name, a folder, or an endpoint's as openai:NAME.")
  }
  const cache = join(yield* cacheFolder, "models", name)
  const isPinned = name === DEFAULT_MODEL
  let commit = isPinned ? PINNED_COMMIT : revision

  // Only the default's checksums are known without the hub, so only its files are verified again.
  if (options.download !== undefined && (isPinned || filesIn(join(cache, commit)) === undefined)) {
    for (const wanted of isPinned ? pinnedFiles : yield* onHub(name, revision)) {
      commit = wanted.revision
      const path = join(cache, commit, wanted.file)
      if (!(yield* isIntact(wanted, path))) yield* download(wanted, path, options.download.onProgress)
    }
  }

  const folder = join(cache, commit)
  const files = filesIn(folder)
  if (files === undefined) return yield* unavailable(name, `it is not on this machine. Run "forkleaf embed" to get it.`)
  if (options.download !== undefined) {
    for (const wanted of yield* missingData(name, commit, folder, files.weights)) {
      yield* download(wanted, join(folder, wanted.file), options.download.onProgress)
    }
  }
  return { ...files, revision: commit }
})

export const findModelFiles = (settings: ModelSettings, options: LoadOptions): Effect.Effect<ModelFiles, EmbedError> =>
  isAbsolute(settings.name) ? inFolder(settings.name) : inCache(settings, options)

// A large model keeps its weights beside the ONNX file, in files such as model.onnx_data that only the ONNX file names.

/** In protobuf: the key `location`, and the tag of its value. The value's length and its text follow. */
const LOCATION = Buffer.from("\x0a\x08location\x12")

/** The files that an ONNX model refers to, by their paths from its folder. */
const dataFilesOf = (onnx: Buffer): ReadonlyArray<string> => {
  const paths = new Set<string>()
  for (let at = onnx.indexOf(LOCATION); at >= 0; at = onnx.indexOf(LOCATION, at + 1)) {
    const start = at + LOCATION.length + 1
    paths.add(onnx.toString("utf8", start, start + (onnx[start - 1] ?? 0)))
  }
  return [...paths]
}
