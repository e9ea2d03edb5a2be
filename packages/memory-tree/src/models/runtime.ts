// onnxruntime-node is 300 MB, so it is an optional peer. It is looked for beside forkleaf, and then in the cache folder:
// there one command installs it, without root, however forkleaf itself was installed.
import { createRequire } from "node:module"
import { dirname } from "node:path"
import { fileURLToPath } from "node:url"
import * as Effect from "effect/Effect"
import type * as Onnx from "onnxruntime-common"
import { EmbedError } from "../domain/embedding.ts"
import { cacheFolder } from "./environment.ts"
import { attempt } from "./Model.ts"

export type Runtime = Pick<typeof Onnx, "InferenceSession" | "Tensor">

const quoted = (path: string): string => {
  if (/^[\w/.-]+$/.test(path)) return path
  return process.platform === "win32" ? `"${path}"` : `'${path.replaceAll("'", `'\\''`)}'`
}

/** Its install script is left out, since on Linux that only downloads CUDA. */
const installCommand = (folder: string): string =>
  `npm install --prefix ${quoted(folder)} --ignore-scripts onnxruntime-node@1.31`

export const loadRuntime = Effect.fnUntraced(function* (model: string) {
  const require = createRequire(import.meta.url)
  const cache = yield* cacheFolder
  const path = yield* Effect.try({
    try: () => require.resolve("onnxruntime-node", { paths: [dirname(fileURLToPath(import.meta.url)), cache] }),
    catch: () => new EmbedError({ reason: { _tag: "RuntimeMissing", command: installCommand(cache) } }),
  })
  return yield* attempt(model, "starting onnxruntime-node", async (): Promise<Runtime> => require(path))
})
