import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Transcript } from "../../Transcript.ts"
import { type Reason, TranscriptError } from "../../TranscriptError.ts"
import { splitterFor } from "../4-split/splitterFor.ts"
import { readJson } from "../5-parse/readJson.ts"
import type { TextFormat } from "../7-formats/Format.ts"
import { transcriptsOf } from "../8-dialog/transcripts.ts"
import type { Input } from "../Input.ts"
import { headBytes, maxValueBytes, MiB, tooLarge } from "../limits.ts"
import { Place } from "../Place.ts"
import { transcoderFor, withoutByteOrderMark } from "./encoding.ts"

type Bytes<E> = Stream.Stream<Uint8Array, E | TranscriptError>
type Transcripts<E> = Stream.Stream<Transcript, E | TranscriptError>

/** How much of a text a `TextFormat` is shown. */
const openingBytes = 4096

const refuse = ({ name }: Input, reason: Reason): Stream.Stream<never, TranscriptError> =>
  Stream.fail(new TranscriptError({ input: name, reason }))

const whyNotJson = (head: Buffer): string => {
  if (head.includes("SQLite format 3\0"))
    return "it is a SQLite database, which is read only from its own file, as opencode's"
  if (head.includes(0)) return "it is binary data, not JSON"
  const start = head.toString("latin1", 0, 100).trimStart()
  if (start.startsWith("```")) return "it is not JSON, as it starts with a Markdown code fence"
  return /^\/[/*]/.test(start) ? "it is not JSON, as it starts with a comment" : "it is not JSON"
}

const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)

const readLines = <E>(text: Bytes<E>, format: TextFormat, input: Input): Transcripts<E> => {
  const tooLong = (): Bytes<E> => refuse(input, tooLarge(`it is larger than ${maxValueBytes / MiB} MiB`))
  const lines = Stream.limitBytes(text, maxValueBytes, tooLong).pipe(
    Stream.decodeText(),
    Stream.splitLines,
    Stream.runCollect,
  )
  return transcriptsOf(input, format.name, (warn) =>
    Stream.fromIterableEffect(Effect.map(lines, (all) => format.read(all, warn, new Place(input.name, input.path)))),
  )
}

/** Reads text in UTF-8 or UTF-16, of which `head` is the start. It is JSON, unless a `TextFormat` recognises it. */
export const readText = <E>(head: Buffer, rest: Stream.Stream<Uint8Array, E>, input: Input): Transcripts<E> => {
  const toUtf8 = transcoderFor(head)
  if (toUtf8 === undefined) {
    return refuse(input, { _tag: "NotUnderstood", detail: "it is UTF-32, and only UTF-8 and UTF-16 are read" })
  }
  const start = withoutByteOrderMark(toUtf8(head))
  const text = Stream.prepend(
    Stream.map(rest, (chunk) => toUtf8(asBuffer(chunk))),
    [start],
  )

  const opening = start.toString("utf8", 0, openingBytes)
  const textFormat = input.formats.filter((format) => format.kind === "text").find((each) => each.recognises(opening))
  if (textFormat !== undefined) return readLines(text, textFormat, input)

  const splitter = splitterFor(start, head.length < headBytes)
  if (splitter === undefined) return refuse(input, { _tag: "NotUnderstood", detail: whyNotJson(start) })
  return readJson(text, splitter, input)
}
