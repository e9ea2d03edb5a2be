import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import type { Globals } from "../globals.ts"
import { note, warn } from "../output.ts"
import { isServerUrl, storeLocation } from "../store.ts"

export const EMPTY_MEMORY = 'Nothing is archived here. Run "forkleaf sync" or "forkleaf archive PATH".'

/** Says that nothing was found or, if the memory is empty, how to fill it. */
export const noteNoneFound = Effect.fnUntraced(function* (message: string) {
  const some = yield* MemoryTree.use((memory) => memory.list({ limit: 1 }))
  yield* note(some.length === 0 ? EMPTY_MEMORY : message)
})

/** Says why words that can no longer be read may still be on the disk. */
export const warnNotErased: Effect.Effect<void, never, Globals> = Effect.flatMap(storeLocation, (location) =>
  warn(
    isServerUrl(location)
      ? "PostgreSQL keeps deleted rows in its files, its WAL and its backups until they are rewritten."
      : "the words can no longer be read, but their bytes are still in the store's files: a reader has it open, or the disk is full. Run this again later.",
  ),
)
