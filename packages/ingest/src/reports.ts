import type { EpisodicStoreError, LeafStatus } from "forkleaf/archivist"
import type { MalformedEntry } from "forkleaf/core"
import type { AgentNotFound, AmbiguousName, GitErrors, InvalidRequest, UnsupportedGit } from "forkleaf/git-layer"
import type { Dropped, TranscriptError } from "forkleaf/transcripts"

/** What happens during a run. An input is a file, a stream, a given conversation or a store of many. */
export type IngestEvent =
  /** The inputs have been found, and this is how much there is to read. */
  | { readonly _tag: "Started"; readonly inputs: number; readonly bytes: number }
  /** A batch is stored, and this much more is done. */
  | { readonly _tag: "Stored"; readonly inputs: number; readonly bytes: number; readonly conversations: number }
  /** A fault that cost only a part of an input, such as a damaged line. */
  | { readonly _tag: "Warning"; readonly message: string }

/** Why the agents of a litany workspace, or one of them, could not be read. */
type WorkspaceError =
  | UnsupportedGit
  | AgentNotFound
  | AmbiguousName
  | MalformedEntry
  | InvalidRequest
  | GitErrors<"open repository" | "read">

/** Why an input, or a part of it, was not archived. */
export type InputError = TranscriptError | EpisodicStoreError | GitErrors<"resolve project"> | WorkspaceError

/** What a run did. */
export interface IngestReport {
  /** How many conversations were added, updated, and so on. */
  readonly statuses: Readonly<Record<Exclude<LeafStatus, "excluded">, number>>
  /** The ids of those that were added or updated: the `only` of `MemoryTree.embed`. */
  readonly changedSessions: ReadonlyArray<string>
  /** How many secrets were replaced. */
  readonly redacted: number
  /** How many conversations an `exclude` rule kept out. */
  readonly excluded: number
  readonly dropped: Dropped
  /** Empty inputs, and files that were found in a folder and are no transcripts. */
  readonly skipped: ReadonlyArray<{ readonly path: string; readonly reason: string }>
  /** `isNamed` is false for a file that was only found in a folder. */
  readonly failures: ReadonlyArray<{ readonly path: string; readonly isNamed: boolean; readonly error: InputError }>
}

/** What a sync did. The counts of an `IngestReport` cover only the files that had changed. */
export interface SyncReport extends IngestReport {
  /** Where it looked. */
  readonly places: ReadonlyArray<string>
  readonly changedFiles: number
  readonly unchangedFiles: number
}
