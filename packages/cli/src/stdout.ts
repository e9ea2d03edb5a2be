// Node builds `process.stdout` at its first use, from modules that take a tenth of a whole search to load. So a short
// result for a pipe or a file is written without it.
import { fstatSync, writeSync } from "node:fs"
import * as Effect from "effect/Effect"

const STDOUT = 1
/** The smallest pipe holds this much, so a write of less does not wait for the reader. */
const SHORT_OUTPUT = 16_384

let terminal: boolean | undefined
let bytesSoFar = 0

export const isTerminal = (): boolean => (terminal ??= fstatSync(STDOUT).isCharacterDevice() && process.stdout.isTTY)

const onError = (error: NodeJS.ErrnoException): never => {
  // A reader that has seen enough, such as `head`, is no failure.
  if (error.code === "EPIPE") return process.exit()
  process.stderr.write(`forkleaf: cannot write the output: ${error.message}\n`)
  return process.exit(1)
}

/** Has a failure of `process.stdout` end the process in good order. */
export const watchStdout = (): NodeJS.WriteStream => process.stdout.off("error", onError).on("error", onError)

/** The stream tells its listeners of a failure only later, when the process may have ended as if all were well. */
const byStream = (bytes: Uint8Array): Effect.Effect<void> =>
  Effect.callback(
    (resume) => void watchStdout().write(bytes, (error) => (error ? onError(error) : resume(Effect.void))),
  )

/** Writes to stdout as it is, and waits until it is taken. */
export const write = Effect.fnUntraced(function* (text: string | Uint8Array) {
  const bytes = Buffer.from(text)
  bytesSoFar += bytes.length
  const isShort = bytesSoFar <= SHORT_OUTPUT && !isTerminal()
  // What fails here is left to the stream, which waits for room or reports it.
  const directly = Effect.try(() => writeSync(STDOUT, bytes)).pipe(Effect.orElseSucceed(() => 0))
  const written = isShort ? yield* directly : 0
  if (written < bytes.length) yield* byStream(bytes.subarray(written))
})

/** Ends the process as soon as its output is out. An open stream counts as an active resource. */
export const exitWhenWritten = (code: number): void => {
  const exit = (): never => process.exit(process.exitCode ?? code)
  if (process.getActiveResourcesInfo().length === 0) exit()
  else watchStdout().write("", exit)
}
