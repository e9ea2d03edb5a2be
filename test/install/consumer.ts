import assert from "node:assert/strict"
import { createRequire } from "node:module"
// A user's program. It is compiled and run against the installed package, with the user's own copy of effect.
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Archivist } from "forkleaf/archivist"
import { GitRunner } from "forkleaf/git-layer"
import { Ingest, Ledger } from "forkleaf/ingest"
import { MemoryTree } from "forkleaf/memory-tree"

const program = Effect.gen(function* () {
  const archivist = yield* Archivist
  yield* archivist.archiveToTree("trip", [{ role: "user", content: "Next train to Lille?" }])
  return yield* (yield* MemoryTree).search("trains")
})

const layer = Layer.provideMerge(Archivist.layer, MemoryTree.layerSqlite({ path: "library.db" }))
const hits = await Effect.runPromise(Effect.provide(program, layer))
assert.equal(hits[0]?.sessionId, "trip")

// @ts-expect-error -- the types arrived: had they not, this would be `any`, and pass
assert.equal(hits[0]?.noSuchField, undefined)

const ingest = Ingest.layer.pipe(Layer.provide([Ledger.layer, GitRunner.layer]), Layer.provide(layer))
const archiveFile = Ingest.use(({ archive }) => archive(["chat.jsonl"]))
assert.equal((await Effect.runPromise(Effect.provide(archiveFile, ingest))).statuses.added, 1)

const effectSeenFrom = (file: string): string => createRequire(file).resolve("effect/Effect")
assert.equal(effectSeenFrom(import.meta.resolve("forkleaf/archivist")), effectSeenFrom(import.meta.url))
