import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import type { Conversation } from "forkleaf/core"
import type { GitRunner } from "forkleaf/git-layer"
import {
  type FormatName,
  type FoundFile,
  type readFile,
  readStream,
  type Transcript,
  TranscriptError,
} from "forkleaf/transcripts"
import type { FileToRead } from "../FileReader.ts"
import type { Archivable } from "../options.ts"
import type { IngestEvent, InputError } from "../reports.ts"

/** A transcript, or a conversation that no reader has been through. */
export interface Found extends Partial<Transcript> {
  readonly conversation: Conversation
}

/** What an input is given to read with. */
export interface ReadContext {
  readonly readFile: typeof readFile
  readonly onWarning: (message: string) => Effect.Effect<void>
}

/** One thing to read, which fails, is skipped and is bookmarked by itself: a file, say, or a session in a database. */
export interface Input {
  /** Its path, as a rule. The report and its bookmark know it by this. */
  readonly name: string
  /** In bytes, for showing progress. */
  readonly size: number
  /** It was asked for by name, so it is a failure if it is no transcript. */
  readonly isNamed: boolean
  /** Changes whenever its content does. Without one, every sync reads it. */
  readonly stamp?: string | undefined
  /** Set if `read` calls `readFile`, so that the `FileReader` can be told beforehand. */
  readonly file?: FileToRead
  /** The sessions of a database, each with a stamp of its own. A sync reads those that changed, in place of the whole. */
  readonly parts?: Effect.Effect<ReadonlyArray<Input>, TranscriptError>
  /** A failure need not be the end: a store goes on with its other sessions. */
  readonly read: (context: ReadContext) => Stream.Stream<Result.Result<Found, InputError>, never, GitRunner>
}

/** A file, or a folder that a format reads as a whole. */
export const fileInput = (
  { path, size, stamp }: FoundFile,
  { isNamed, format }: { readonly isNamed: boolean; readonly format?: FormatName | undefined },
): Input => ({
  name: path,
  size,
  isNamed,
  stamp,
  file: { path, size, format },
  read: ({ readFile, onWarning }) => Stream.result(readFile(path, { format, onWarning })),
})

/** An input whose content, or failure, is known already. */
export const knownInput = (name: string, results: ReadonlyArray<Result.Result<Found, InputError>>): Input => ({
  name,
  size: 0,
  isNamed: true,
  read: () => Stream.fromArray(results),
})

/** What a caller gave, as one input. A path is taken for a file. */
export const namedInput = (given: Archivable, format: FormatName | undefined): Input => {
  if (typeof given === "string") return fileInput({ path: given, size: 0 }, { isNamed: true, format })
  if (!("bytes" in given)) return knownInput(given.sessionId, [Result.succeed({ conversation: given })])
  const { name } = given
  const bytes = Stream.mapError(given.bytes, (error) => {
    const detail = error instanceof Error ? error.message : "its stream failed"
    return new TranscriptError({ input: name, reason: { _tag: "CannotRead", detail } })
  })
  return {
    name,
    size: 0,
    isNamed: true,
    read: ({ onWarning }) => Stream.result(readStream(bytes, { name, format, onWarning })),
  }
}

/** What hears the events if the caller does not. */
export const logWarnings = (event: IngestEvent): Effect.Effect<void> =>
  event._tag === "Warning" ? Effect.logWarning(event.message) : Effect.void

/** A reader's `onWarning` that sends each warning on as an event. */
export const warningsTo =
  (onEvent = logWarnings) =>
  (message: string): Effect.Effect<void> =>
    onEvent({ _tag: "Warning", message })

/** What reading gives. Each input has any number of the first two, and then `Ended`. */
export type Step =
  | { readonly _tag: "Found"; readonly found: Found }
  | { readonly _tag: "Failed"; readonly error: InputError }
  | { readonly _tag: "Ended"; readonly input: Input }

const stepOf = (result: Result.Result<Found, InputError>): Step =>
  Result.isSuccess(result) ? { _tag: "Found", found: result.success } : { _tag: "Failed", error: result.failure }

/** Reads the inputs, one after the other. */
export const readInputs = (inputs: ReadonlyArray<Input>, context: ReadContext): Stream.Stream<Step, never, GitRunner> =>
  Stream.flatMap(Stream.fromArray(inputs), (input) =>
    Stream.concat(Stream.map(input.read(context), stepOf), Stream.succeed<Step>({ _tag: "Ended", input })),
  )
