import * as Effect from "effect/Effect"
import type { FileToRead } from "forkleaf/ingest"

const largeBytes = 128 * 1024 * 1024

/**
 * V8 lets the heap grow to four times what is live, and a very long session is all live at once. From Node 24 on, a
 * long run also grows each thread's young generation by another 100 MB. Holding both back costs a little time.
 */
export const keepHeapSmall = (files: ReadonlyArray<FileToRead>): Effect.Effect<void> => {
  const hasLargeFile = files.some(({ size }) => size > largeBytes)
  const isLongRun = files.reduce((sum, { size }) => sum + size, 0) > largeBytes
  const growsYoung = isLongRun && Number.parseInt(process.versions.node) >= 24
  if (!hasLargeFile && !growsYoung) return Effect.void
  return Effect.promise(async () => {
    const { setFlagsFromString } = await import("node:v8")
    setFlagsFromString("--heap-growing-percent=20")
    if (growsYoung) setFlagsFromString("--semi-space-growth-factor=1")
  })
}
