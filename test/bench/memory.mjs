import { readFileSync } from "node:fs"
import { join } from "node:path"
// What the recall and search benchmarks share: the data, the stores, and the two baselines.
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as ManagedRuntime from "effect/ManagedRuntime"
import * as Schema from "effect/Schema"
import { Archivist } from "forkleaf/archivist"
import { Conversation } from "forkleaf/core"
import { MemoryTree } from "forkleaf/memory-tree"
import MiniSearch from "minisearch"
import { postgresBin, startPostgres } from "../support/postgres.mjs"
import { dataDir } from "./support.mjs"

export const memoriesOf = (name) =>
  readFileSync(join(dataDir("recall"), `${name}.jsonl`), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .map((memory) => ({
      ...memory,
      conversations: memory.conversations.map((one) => Schema.decodeSync(Conversation)(one)),
    }))

export const open = (layer) => {
  const runtime = ManagedRuntime.make(Archivist.layer.pipe(Layer.provideMerge(layer)))
  const archiveOne = ({ sessionId, turns, project, footprint }) =>
    Archivist.use((archivist) => archivist.archiveToTree(sessionId, turns, { project, footprint }))
  const use = (call) => runtime.runPromise(MemoryTree.use(call))
  return {
    archive: (conversations) => runtime.runPromise(Effect.forEach(conversations, archiveOne, { concurrency: 250 })),
    search: (query) => use((memory) => memory.search(query)),
    use,
    close: () => runtime.dispose(),
  }
}

/** A server that stops on exit, or nothing if there are no server programs to start it with. */
export const postgres = async () => {
  if (!postgresBin) return console.log("PostgreSQL skipped: set FORKLEAF_POSTGRES_BIN")
  const server = await startPostgres()
  process.prependListener("exit", server.remove)
  return server
}

export const textOf = ({ turns }) => turns.map(({ role, content }) => `${role}: ${content}`).join("\n")

/** MiniSearch as it comes, with one document a session. */
export const miniSearch = (conversations) => {
  const index = new MiniSearch({ fields: ["text"] })
  for (const conversation of conversations) index.add({ id: conversation.sessionId, text: textOf(conversation) })
  return (query) =>
    index
      .search(query)
      .slice(0, 10)
      .map(({ id }) => ({ sessionId: id }))
}

/** any@1, any@5 and NDCG@10, in percent. `index` gives the `search` of one memory. */
export const measure = async (memories, index) => {
  const gain = (rank) => 1 / Math.log2(rank + 2)
  const sum = (values) => values.reduce((a, b) => a + b, 0)
  const results = []
  for (const { conversations, questions } of memories) {
    const { search, close } = await index(conversations)
    for (const { query, gold } of questions) {
      const isGold = (await search(query)).map((hit) => gold.includes(hit.sessionId))
      const ideal = sum(gold.slice(0, 10).map((_, rank) => gain(rank)))
      results.push([
        isGold[0],
        isGold.slice(0, 5).includes(true),
        sum(isGold.map((yes, rank) => yes * gain(rank))) / ideal,
      ])
    }
    await close?.()
  }
  return [0, 1, 2].map((column) => (100 * sum(results.map((row) => Number(row[column] ?? 0)))) / results.length)
}
