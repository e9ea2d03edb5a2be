import { createGunzip } from "node:zlib"
import * as NodeStream from "@effect/platform-node/NodeStream"
import * as Stream from "effect/Stream"
import { TranscriptError } from "../../TranscriptError.ts"

/** Unpacks gzip data. `input` names it in errors. */
export const unpack = <E>(
  bytes: Stream.Stream<Uint8Array, E>,
  input: string,
): Stream.Stream<Uint8Array, E | TranscriptError> =>
  // Copied, since zlib holds a chunk past the next pull.
  NodeStream.pipeThroughDuplex(
    Stream.map(bytes, (chunk) => Buffer.from(chunk)),
    {
      evaluate: () => createGunzip({ chunkSize: 256 * 1024 }),
      onError: (error) => {
        const detail = `it does not unpack as gzip (${error instanceof Error ? error.message : "unknown cause"})`
        return new TranscriptError({ input, reason: { _tag: "Damaged", detail } })
      },
    },
  )
