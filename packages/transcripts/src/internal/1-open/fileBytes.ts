import { closeSync, createReadStream, openSync, readSync, type Stats, statSync } from "node:fs"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Stream from "effect/Stream"
import { TranscriptError } from "../../TranscriptError.ts"

const chunkBytes = 256 * 1024

const causes: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file",
  ENOTDIR: "there is no such file",
  EACCES: "permission denied",
  EISDIR: "it is a folder",
  ELOOP: "it is a loop of links",
}

/** The code of a system error, such as `ENOENT`. */
export const codeOf = (error: unknown): string => (Predicate.hasProperty(error, "code") ? String(error.code) : "")

const cannotRead = (path: string, error: unknown): TranscriptError => {
  const detail = causes[codeOf(error)] ?? (error instanceof Error ? error.message : "unknown cause")
  return new TranscriptError({ input: path, reason: { _tag: "CannotRead", detail } })
}

const attempt = <A>(path: string, action: () => A): Effect.Effect<A, TranscriptError> =>
  Effect.try({ try: action, catch: (error) => cannotRead(path, error) })

/** What is at a path, or why it cannot be read. */
export const statOf = (path: string): Effect.Effect<Stats, TranscriptError> => attempt(path, () => statSync(path))

/**
 * A file's bytes. A chunk is good only until the next is pulled.
 *
 * A regular file is read synchronously into one buffer: that takes far less time than parsing the chunk does, and
 * through `FileSystem` a fifth of a bulk archive went on waiting for the thread pool and on fresh buffers.
 */
export const fileBytes = (path: string, stats: Stats): Stream.Stream<Uint8Array, TranscriptError> =>
  Stream.unwrap(
    Effect.gen(function* () {
      // A pipe may keep its reader waiting, so it must not be read synchronously.
      if (!stats.isFile()) {
        return Stream.fromAsyncIterable<Uint8Array, TranscriptError>(createReadStream(path), (error) =>
          cannotRead(path, error),
        )
      }
      const file = yield* Effect.acquireRelease(
        attempt(path, () => openSync(path, "r")),
        (descriptor) => Effect.ignore(attempt(path, () => closeSync(descriptor))),
      )
      const buffer = Buffer.allocUnsafe(Math.min(chunkBytes, stats.size + 4096))
      const next = Effect.flatMap(
        attempt(path, () => readSync(file, buffer)),
        (length) => (length === 0 ? Cause.done() : Effect.succeed([buffer.subarray(0, length)] as const)),
      )
      return Stream.fromPull(Effect.succeed(next))
    }),
  )
