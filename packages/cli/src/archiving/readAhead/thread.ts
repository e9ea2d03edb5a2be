// The far end of `readAheadLayer`. It is an entry of the bundle, under the name `read-ahead`.
import { parentPort, workerData } from "node:worker_threads"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { FileToRead } from "forkleaf/ingest"
import { readFile } from "forkleaf/transcripts"
import { type Message, pack, type ThreadData, weightOf } from "./messages.ts"

/** About one batch: enough to keep reading during a commit. */
const maxBacklog = 2_000_000

const { files, backlog }: ThreadData = workerData

const waitForRoom = (): void => {
  let weight = Atomics.load(backlog, 0)
  while (weight > maxBacklog) {
    Atomics.wait(backlog, 0, weight)
    weight = Atomics.load(backlog, 0)
  }
}

const send = (message: Message): Effect.Effect<void> =>
  Effect.sync(() => {
    waitForRoom()
    Atomics.add(backlog, 0, weightOf(message))
    parentPort?.postMessage(message)
  })

const read = ({ path, format }: FileToRead): Effect.Effect<void> =>
  readFile(path, { format, onWarning: (message) => send({ _tag: "Warning", message }) }).pipe(
    Stream.runForEach((transcript) => send({ _tag: "Transcript", transcript: pack(transcript) })),
    Effect.matchEffect({
      onSuccess: () => send({ _tag: "End" }),
      onFailure: ({ input, reason }) => send({ _tag: "Failed", error: { input, reason } }),
    }),
  )

Effect.runFork(Effect.forEach(files, read, { discard: true }))
