import { availableParallelism } from "node:os"
import type * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import { FileReader, type FileToRead } from "forkleaf/ingest"
import { readFile, type ReadOptions, type Transcript, TranscriptError } from "forkleaf/transcripts"
import { tuneEngine } from "./engine.ts"
import { type Message, type ThreadData, unpack, weightOf } from "./messages.ts"

/** With less to read, starting a thread costs more than it saves. */
const minBytes = 16 * 1024 * 1024

const isWorthAThread = (files: ReadonlyArray<FileToRead>): boolean =>
  files.length > 1 && files.reduce((sum, { size }) => sum + size, 0) >= minBytes && availableParallelism() > 1

/** Gives the effect that takes the thread's next message. It fails with `Done` once the thread is gone. */
const startThread = Effect.fnUntraced(function* (files: ReadonlyArray<FileToRead>) {
  const { Worker } = yield* Effect.promise(() => import("node:worker_threads"))
  const messages = yield* Queue.unbounded<Message, Cause.Done>()
  const backlog = new Int32Array(new SharedArrayBuffer(4))
  const start = Effect.try(() =>
    new Worker(new URL("read-ahead.js", import.meta.url), {
      workerData: { files, backlog } satisfies ThreadData,
      execArgv: [],
      stdout: true,
      stderr: true,
      resourceLimits: { maxYoungGenerationSizeMb: 24 },
    })
      .on("message", (message: Message) => Queue.offerUnsafe(messages, message))
      .on("error", () => Queue.endUnsafe(messages))
      .on("exit", () => Queue.endUnsafe(messages)),
  )
  yield* Effect.acquireRelease(start, (worker) => Effect.promise(() => worker.terminate())).pipe(
    Effect.catch(() => Queue.end(messages)),
  )

  const makeRoom = (message: Message): Effect.Effect<void> =>
    Effect.sync(() => {
      Atomics.sub(backlog, 0, weightOf(message))
      Atomics.notify(backlog, 0)
    })
  return Effect.tap(Queue.take(messages), makeRoom)
})

/** The transcripts of the file that the thread is at. */
const readFromThread = (
  nextMessage: Effect.Effect<Message, Cause.Done>,
  path: string,
  options: ReadOptions | undefined,
): Stream.Stream<Transcript, TranscriptError> => {
  const onWarning = options?.onWarning ?? Effect.logWarning
  const transcriptsIn = (message: Message): Stream.Stream<Transcript, TranscriptError> => {
    if (message._tag === "Transcript") return Stream.succeed(unpack(message.transcript))
    if (message._tag === "Warning") return Stream.fromEffectDrain(onWarning(message.message))
    return message._tag === "Failed" ? Stream.fail(new TranscriptError(message.error)) : Stream.empty
  }
  return Stream.fromEffectRepeat(Effect.mapError(nextMessage, () => ({ _tag: "ThreadLost" }) as const)).pipe(
    Stream.takeUntil(({ _tag }) => _tag === "End" || _tag === "Failed"),
    Stream.flatMap(transcriptsIn),
    // This thread then reads the file again: to archive a conversation twice changes nothing.
    Stream.catchTag("ThreadLost", () => readFile(path, options)),
  )
}

/** Reading and storing take about as long as each other, so when there is much to read a second thread does it. */
export const readAheadLayer: Layer.Layer<never> = Layer.succeed(FileReader, {
  open: Effect.fnUntraced(function* (files: ReadonlyArray<FileToRead>) {
    yield* tuneEngine(files)
    // A pipe has no size, and could not be read again if the thread were lost.
    const ahead = files.filter(({ size }) => size > 0)
    if (!isWorthAThread(ahead)) return readFile
    const nextMessage = yield* startThread(ahead)
    let position = 0
    return (path: string, options?: ReadOptions) =>
      Stream.suspend(() => {
        if (ahead[position]?.path !== path) return readFile(path, options)
        position++
        return readFromThread(nextMessage, path, options)
      })
  }),
})
