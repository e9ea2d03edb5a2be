import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import { note } from "../output.ts"

export const EMPTY_MEMORY = 'Nothing is archived here. Run "forkleaf sync" or "forkleaf archive PATH".'

/** Says that nothing was found or, if the memory is empty, how to fill it. */
export const noteNoneFound = Effect.fnUntraced(function* (message: string) {
  const some = yield* MemoryTree.use((memory) => memory.list({ limit: 1 }))
  yield* note(some.length === 0 ? EMPTY_MEMORY : message)
})
