// The baseline: the default model with nothing around it. It embeds each line of a file, or one query.
// usage: node bareModel.mjs THREADS (--lines FILE | QUERY)
import { readdirSync, readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { join } from "node:path"
import { Tokenizer } from "@huggingface/tokenizers"

const cache = join(process.env.XDG_CACHE_HOME, "forkleaf")
const { InferenceSession, Tensor } = createRequire(join(cache, "index.js"))("onnxruntime-node")
const revisions = join(cache, "models/Xenova/all-MiniLM-L6-v2")
const pathOf = (file) => join(revisions, readdirSync(revisions)[0], file)
const jsonOf = (file) => JSON.parse(readFileSync(pathOf(file), "utf8"))

const [threads, query, file] = process.argv.slice(2)
const texts =
  file === undefined
    ? [query]
    : readFileSync(file, "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
const tokenizer = new Tokenizer(jsonOf("tokenizer.json"), jsonOf("tokenizer_config.json"))
const session = await InferenceSession.create(pathOf("onnx/model_quantized.onnx"), {
  intraOpNumThreads: Number(threads),
})

for (const text of texts) {
  const ids = tokenizer.encode(text.slice(0, 2560)).ids.slice(0, 256)
  const tensor = (values) => new Tensor("int64", BigInt64Array.from(values, BigInt), [1, ids.length])
  const { last_hidden_state } = await session.run({
    input_ids: tensor(ids),
    attention_mask: tensor(ids.map(() => 1)),
    token_type_ids: tensor(ids.map(() => 0)),
  })
  const { data } = last_hidden_state
  const mean = new Float32Array(384)
  for (let at = 0; at < data.length; at++) mean[at % 384] += data[at] / ids.length
}
