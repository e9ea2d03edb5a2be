// A search in a running `mcp` at 25,000 sessions. Their vectors are made up, and the real model embeds each query.
import { createHash } from "node:crypto"
import { join } from "node:path"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { DatabaseSync } from "@photostructure/sqlite"
import { EmbeddingModel } from "effect/ai/EmbeddingModel"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { MemoryTree } from "forkleaf/memory-tree"
import { layerEmbedder } from "forkleaf/memory-tree/embeddings"
import { layerPostgres } from "forkleaf/memory-tree/postgres"
import { pgvectorBin, startPostgres } from "../support/postgres.mjs"
import { memoriesOf, open } from "./memory.mjs"
import { home, options } from "./model.mjs"
import { bin, median, report, time } from "./support.mjs"

const memories = [...memoriesOf("locomo"), ...memoriesOf("beam")]
const originals = memories.flatMap((memory) => memory.conversations)
const queries = memories.flatMap((memory) => memory.questions.map(({ query }) => query)).filter((_, at) => at % 5 === 0)
const sessions = Array.from({ length: 25_000 }, (_, at) => ({
  ...originals[(at * 7) % originals.length],
  sessionId: `s${at}`,
}))

const vectorOf = (text) => new Int8Array(createHash("shake128", { outputLength: 384 }).update(text).digest())
const madeUp = {
  embedMany: (texts) => Effect.sync(() => ({ embeddings: texts.map((text) => ({ vector: [...vectorOf(text)] })) })),
}
const embedder = Layer.provide(layerEmbedder({ name: "made-up" }), Layer.succeed(EmbeddingModel, madeUp))

const settingsOf = new DatabaseSync(join(home, "empty.db")).prepare("SELECT settings FROM forkleaf_models").get()

const benchmark = async (name, layer, store, execute) => {
  const memory = open(Layer.provide(layer, embedder))
  await memory.archive(sessions)
  await memory.use((tree) => tree.embed())
  await memory.close()

  const client = new Client({ name: "bench", version: "1" })
  const env = { HOME: home, FORKLEAF_STORE: store, ...options.env }
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [bin, "mcp"], env }))
  // The model's row is swapped between searches, so that one server does both kinds in turn.
  execute(`UPDATE forkleaf_models SET settings = '${settingsOf.settings}'`)
  const times = { default: [], aside: [] }
  for (const query of queries) {
    for (const [namespace, samples] of Object.entries(times)) {
      execute(`UPDATE forkleaf_models SET namespace = '${namespace}'`)
      samples.push(await time(() => client.callTool({ name: "search", arguments: { query } })))
    }
  }
  await client.close()
  const [both, words] = [median(times.default), median(times.aside)]
  const detail = `${both.toFixed(1)} ms / ${words.toFixed(1)} ms`
  report(`a search in mcp / by words alone, on ${name}`, both / words, { atMost: 4, detail })
}

const path = join(home, "large.db")
let file
await benchmark("SQLite", MemoryTree.layerSqlite({ path }), path, (statement) =>
  (file ??= new DatabaseSync(path)).exec(statement),
)

if (pgvectorBin) {
  const server = await startPostgres({ bin: pgvectorBin })
  process.prependListener("exit", server.remove)
  const url = server.createDatabase()
  await benchmark("PostgreSQL", layerPostgres({ url }), url, (statement) => server.psql(url, statement))
} else console.log("PostgreSQL skipped: set FORKLEAF_PGVECTOR_BIN")
