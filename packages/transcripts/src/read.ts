// An input passes through the numbered folders of `internal/` in order:
//
//   1-open       a path becomes bytes, unless it is a database, which a format reads by itself
//   2-unpack     gzip, zstd and zip
//   3-decode     bytes become UTF-8 text, which is JSON unless a format such as Markdown claims it
//   4-split      JSON text is cut into lines or values
//   5-parse      each is parsed, and damage is skipped
//   6-recognise  each value goes to the format that knows it
//   7-formats    the format picks out what was said
//   8-dialog     that becomes a `Transcript`
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { optionalFunction, Options, optionalText, optionalTexts } from "#core/input/decode"
import { readPath } from "./internal/1-open/readPath.ts"
import { readBytes } from "./internal/2-unpack/readBytes.ts"
import { readList } from "./internal/6-recognise/readList.ts"
import { type FormatName, formatNames, formatsNamed } from "./internal/7-formats/index.ts"
import type { Input } from "./internal/Input.ts"
import type { Transcript } from "./Transcript.ts"
import { decodeArguments, type TranscriptError } from "./TranscriptError.ts"

/** How to read an input. Each option may be left out. */
export interface ReadOptions {
  /** Reads only this format. By default it is told from the content. */
  readonly format?: FormatName | undefined
  /** Names the input in messages, and in the ids of conversations that have none. */
  readonly name?: string | undefined
  /** Of a database, reads only the sessions with these ids. Other inputs are read whole. */
  readonly sessionIds?: ReadonlyArray<string> | undefined
  /** Hears of each fault that cost only a part, such as a damaged line. By default it is logged. */
  readonly onWarning?: ((message: string) => Effect.Effect<void>) | undefined
}

const ReadOptions = Options({
  format: Schema.optional(Schema.Literals(formatNames)),
  name: optionalText,
  sessionId: optionalText,
  sessionIds: optionalTexts,
  onWarning: optionalFunction<(message: string) => Effect.Effect<void>>(),
})

const AnyStream = Schema.declare(Stream.isStream, { expected: "a Stream of Uint8Array" })
const isBytes = (value: unknown): value is ArrayBufferView => ArrayBuffer.isView(value)
const Chunks = Schema.Array(Schema.declare(isBytes, { expected: "a Stream of Uint8Array" }))

const inputOf = (
  defaultName: string,
  { name = defaultName, format, sessionIds, onWarning = Effect.logWarning }: ReadOptions,
): Input => ({ name, formats: formatsNamed(format), sessionIds, onWarning })

/** The conversations in a stream of bytes: JSON or JSON Lines, as it is or as gzip, zstd or zip. */
export const readStream = <E, R>(
  bytes: Stream.Stream<Uint8Array, E, R>,
  options?: ReadOptions,
): Stream.Stream<Transcript, E | TranscriptError, R> =>
  Stream.unwrap(
    Effect.gen(function* () {
      yield* decodeArguments("readStream", AnyStream, bytes)
      const input = inputOf("stream", yield* decodeArguments("readStream", ReadOptions, options))
      const checked = Stream.mapArrayEffect(bytes, (chunks) =>
        Effect.as(decodeArguments("readStream", Chunks, chunks), chunks),
      )
      return readBytes(checked, input)
    }),
  )

/** The conversations in a file of any size. */
export const readFile = (path: string, options?: ReadOptions): Stream.Stream<Transcript, TranscriptError> =>
  Stream.unwrap(
    Effect.gen(function* () {
      yield* decodeArguments("readFile", Schema.String, path)
      return readPath(path, inputOf(path, yield* decodeArguments("readFile", ReadOptions, options)))
    }),
  )

/** The conversation in a list of messages, as an SDK holds them. */
export const readMessages = Effect.fn("readMessages")(function* (
  messages: ReadonlyArray<unknown>,
  options?: ReadOptions & { readonly sessionId?: string | undefined },
): Effect.fn.Return<Transcript, TranscriptError> {
  // Each message's shape is for the formats to judge.
  yield* decodeArguments("readMessages", Schema.Array(Schema.Unknown), messages)
  const decoded = yield* decodeArguments("readMessages", ReadOptions, options)
  const transcript = yield* readList(messages, inputOf("messages", decoded))
  const sessionId = decoded.sessionId ?? transcript.conversation.sessionId
  return { ...transcript, conversation: { ...transcript.conversation, sessionId } }
})
