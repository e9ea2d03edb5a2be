import * as Layer from "effect/Layer"
import { Archivist } from "forkleaf/archivist"
import { GitRunner } from "forkleaf/git-layer"
import { Ingest, Ledger } from "forkleaf/ingest"
import type { MemoryTree, StoreError } from "forkleaf/memory-tree"
import type { Globals } from "../globals.ts"
import { memoryLayer } from "../store.ts"
import { readAheadLayer } from "./readAhead/layer.ts"

/** `Ingest`, into the memory that the global flags name. */
export const ingestLayer: Layer.Layer<Ingest | MemoryTree, StoreError, Globals> = Ingest.layer.pipe(
  Layer.provide([Archivist.layer, Ledger.layer, GitRunner.layer, readAheadLayer]),
  Layer.provideMerge(memoryLayer),
)
