import * as Effect from "effect/Effect"
import { type EmbedEvent, type EmbedOptions, MemoryTree } from "forkleaf/memory-tree"
import type { Failure } from "../failure.ts"
import { note, plural, warn } from "../output.ts"
import { bar, statusLine } from "../statusLine.ts"

const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1)

const textOf = (event: EmbedEvent | undefined): string => {
  if (event === undefined) return ""
  if (event._tag === "Downloading") {
    const { file, bytes, totalBytes = bytes } = event
    return `${bar(bytes, totalBytes)} ${megabytes(bytes)}/${megabytes(totalBytes)} MB of ${file}`
  }
  const { done, total } = event
  return done === total ? "" : `${bar(done, total)} ${done}/${plural(total, "session")} embedded`
}

/** Embeds with a progress bar. With no terminal to draw on, it only names each file that it downloads. */
export const embedWithProgress = Effect.fnUntraced(function* (options: EmbedOptions) {
  let latest: EmbedEvent | undefined
  const line = yield* statusLine(() => textOf(latest))

  const onProgress = Effect.fnUntraced(function* (event: EmbedEvent) {
    const lastFile = latest?._tag === "Downloading" ? latest.file : undefined
    latest = event
    if (line !== undefined) yield* textOf(event) === "" ? line.clear : Effect.void
    else if (event._tag === "Downloading" && event.file !== lastFile) yield* note(`Downloading ${event.file}`)
  })
  return yield* MemoryTree.use((memory) => memory.embed({ ...options, onProgress }))
}, Effect.scoped)

const warnNotEmbedded = ({ message }: Failure): Effect.Effect<void> =>
  warn(`The sessions are stored, and "forkleaf embed" will give them their vectors. ${message}`)

/** Embeds sessions that were just stored, if search by meaning is on. They are safe by now, so a failure only warns. */
export const embedIfOn = (sessionIds: ReadonlyArray<string>): Effect.Effect<void, never, MemoryTree> =>
  sessionIds.length === 0
    ? Effect.void
    : Effect.catch(Effect.asVoid(embedWithProgress({ only: sessionIds })), warnNotEmbedded)
