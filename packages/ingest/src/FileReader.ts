import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { type FormatName, readFile } from "forkleaf/transcripts"

/** A file that a run is going to read. Its size is 0 if that is not known, as for a pipe. */
export interface FileToRead {
  readonly path: string
  readonly size: number
  readonly format: FormatName | undefined
}

/** How `Ingest` reads files. */
export interface FileReader {
  /** Is told of all a run's files, and gives the function that will be called for each, in that order, and read to its end. */
  readonly open: (files: ReadonlyArray<FileToRead>) => Effect.Effect<typeof readFile, never, Scope.Scope>
}

/** By default each file is read when its turn comes. The command provides a reader that works ahead on a second thread. */
export const FileReader: Context.Reference<FileReader> = Context.Reference("forkleaf/ingest/FileReader", {
  defaultValue: (): FileReader => ({ open: () => Effect.succeed(readFile) }),
})
