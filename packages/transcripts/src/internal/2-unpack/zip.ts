import * as Effect from "effect/Effect"
import * as Zip from "effect/encoding/Zip"
import * as Stream from "effect/Stream"
import type { Transcript } from "../../Transcript.ts"
import { TranscriptError } from "../../TranscriptError.ts"
import type { Input } from "../Input.ts"
import type { UnpackBudget } from "./UnpackBudget.ts"

type Transcripts<E> = Stream.Stream<Transcript, E | TranscriptError>

interface Entry<E> {
  readonly path: string
  /** Reading it again goes on from where the last reading stopped. */
  readonly body: Stream.Stream<Uint8Array, E>
}

/** The files in a zip archive. Each has to be read before the next is taken. */
const entriesOf = <E>(
  bytes: Stream.Stream<Uint8Array, E>,
  input: string,
): Stream.Stream<Entry<E | TranscriptError>, E | TranscriptError> => {
  const explain = (error: E | Zip.ZipError): E | TranscriptError =>
    Zip.isZipError(error)
      ? new TranscriptError({
          input,
          reason: { _tag: "Damaged", detail: `it does not unpack as zip (${error.message})` },
        })
      : error
  return bytes.pipe(
    // Copied, since the decoder holds a chunk past the next pull.
    Stream.map((chunk): Uint8Array => Buffer.from(chunk)),
    Stream.pipeThroughChannel(Zip.decode<E>()),
    Stream.map(({ header, body }) => ({ path: header.path, body: Stream.mapError(body, explain) })),
    Stream.mapError(explain),
  )
}

/**
 * Reads each file in a zip archive with `readFile`. As in a folder, files that are no transcripts are passed over, and
 * a damaged one fails the archive only after the rest are read.
 */
export const readZip = <E>(
  bytes: Stream.Stream<Uint8Array, E>,
  zip: Input,
  budget: UnpackBudget,
  readFile: (bytes: Stream.Stream<Uint8Array, E | TranscriptError>, name: string) => Transcripts<E>,
): Transcripts<E> => {
  let hasTranscripts = false
  let firstFailure: TranscriptError | undefined

  const carryOnAfter = (error: E | TranscriptError): Transcripts<E> => {
    const isOfOneFile = error instanceof TranscriptError && error.input.startsWith(`${zip.name}/`)
    if (!isOfOneFile) return Stream.fail(error)
    if (error.reason._tag === "NotUnderstood") return Stream.empty
    if (firstFailure !== undefined) return Stream.fromEffectDrain(zip.onWarning(error.message))
    firstFailure = error
    return Stream.empty
  }

  const readEntry = ({ path, body }: Entry<E | TranscriptError>): Transcripts<E> =>
    readFile(budget.spendOn(body), `${zip.name}/${path}`).pipe(
      Stream.tap(() => Effect.sync(() => (hasTranscripts = true))),
      Stream.catch(carryOnAfter),
      // Left to itself, the decoder would unpack the rest of the file uncounted, to find the next one.
      Stream.concat(Stream.drain(budget.spendOn(body))),
    )

  const ending = Stream.suspend((): Transcripts<E> => {
    if (firstFailure !== undefined) return Stream.fail(firstFailure)
    if (hasTranscripts) return Stream.empty
    const reason = { _tag: "NotUnderstood", detail: "no file in the zip archive is one" } as const
    return Stream.fail(new TranscriptError({ input: zip.name, reason }))
  })

  return Stream.concat(Stream.flatMap(entriesOf(bytes, zip.name), readEntry), ending)
}
