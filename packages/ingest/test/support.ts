import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { Archivist } from "forkleaf/archivist"
import { GitRunner } from "forkleaf/git-layer"
import { Ingest, Ledger } from "forkleaf/ingest"
import { MemoryTree } from "forkleaf/memory-tree"

/** `Ingest` into a memory with no file. `more` may hold another `GitRunner` or a `FileReader`. */
export const intoMemory = (more: Layer.Layer<never> = Layer.empty, memory = MemoryTree.layerMemory()) =>
  Ingest.layer.pipe(
    Layer.provide(more),
    Layer.provideMerge([Archivist.layer, Ledger.layer, GitRunner.layer]),
    Layer.provideMerge(memory),
  )

export const archive = (paths, options?) => Ingest.use((ingest) => ingest.archive(paths, options))
export const sync = (home, options?) => Ingest.use((ingest) => ingest.sync({ home, ...options }))

export const stored = MemoryTree.use((memory) => Stream.runCollect(memory.export))

/** The words of each stored session, by its id. */
export const said = Effect.map(stored, (all) =>
  Object.fromEntries(all.map(({ sessionId, turns }) => [sessionId, turns.map(({ content }) => content)])),
)
