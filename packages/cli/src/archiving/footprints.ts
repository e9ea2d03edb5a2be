import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import { UsageError } from "../failure.ts"
import { switchFlag } from "../flags.ts"
import { note } from "../output.ts"

/** `hook` has no such flag, so that no hook can undo `--no-footprint`. */
export const withFootprintFlag = switchFlag("with-footprint", "Store footprints again, after --no-footprint")

/** Has the memory remember what the flags say of footprints, and tells the user if that is a change. */
export const rememberFootprints = Effect.fnUntraced(function* (flags: {
  readonly noFootprint: boolean
  readonly withFootprint: boolean
}) {
  const { noFootprint, withFootprint } = flags
  if (!noFootprint && !withFootprint) return
  if (noFootprint && withFootprint)
    return yield* new UsageError({ message: "Give --no-footprint or --with-footprint, not both." })
  const isChange = yield* MemoryTree.use((memory) => memory.keepFootprints(withFootprint))
  if (isChange && noFootprint) yield* note("This memory stores no footprints from now on. To undo: --with-footprint")
})
