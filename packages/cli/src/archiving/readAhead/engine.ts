// V8's defaults suit a server. These are the cases in which they cost a run of this command much.
import { availableParallelism } from "node:os"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { FileToRead } from "forkleaf/ingest"

const mebibyte = 2 ** 20
const nodeVersion = Number.parseInt(process.versions.node)

const setFlags = (...flags: ReadonlyArray<string>): Effect.Effect<void> =>
  Effect.promise(async () => {
    const { setFlagsFromString } = await import("node:v8")
    for (const flag of flags) setFlagsFromString(flag)
  })

/**
 * V8 lets the heap grow to four times what is live, and a very long session is all live at once. From Node 24 on, a
 * long run also grows each thread's young generation by another 100 MB. Holding both back costs a little time.
 */
const keepHeapSmall = (largestFile: number): Effect.Effect<void> => {
  if (nodeVersion >= 24) {
    return setFlags("--heap-growing-percent=20", "--semi-space-growth-factor=1")
  }
  return largestFile > 128 * mebibyte ? setFlags("--heap-growing-percent=20") : Effect.void
}

/**
 * A run as short as a hook's ends before optimised code has paid for its making, which takes a third of its CPU time.
 * The flag is put back, since the launcher's code cache is only good under the flags that it was saved with.
 */
const withoutOptimiser = Effect.acquireRelease(setFlags("--no-turbofan"), () => setFlags("--turbofan"))

/** How hot code must be to be optimised, by the name and the default that this version of V8 has for it. */
const [hotness, usualHotness] =
  nodeVersion < 22 ? ["interrupt-budget", 67_584] : ["invocation-count-for-turbofan", 3000]

/** A long run optimises some 600 functions. That pays on a spare core, but not on one that reading or storing needs. */
const withPatientOptimiser = Effect.acquireRelease(setFlags(`--${hotness}=${6 * usualHotness}`), () =>
  setFlags(`--${hotness}=${usualHotness}`),
)

/** Sets V8 up for reading these files, until the scope closes. */
export const tuneEngine = (files: ReadonlyArray<FileToRead>): Effect.Effect<void, never, Scope.Scope> => {
  const bytes = files.reduce((sum, { size }) => sum + size, 0)
  const largestFile = files.reduce((most, { size }) => Math.max(most, size), 0)
  if (bytes > 128 * mebibyte) {
    const hasSpareCore = availableParallelism() > 2
    return Effect.andThen(keepHeapSmall(largestFile), hasSpareCore ? Effect.void : withPatientOptimiser)
  }
  // A packed file may be of any size within.
  const isShort = bytes > mebibyte / 4 && bytes < 8 * mebibyte && files.every(({ path }) => path.endsWith(".jsonl"))
  return isShort ? withoutOptimiser : Effect.void
}
