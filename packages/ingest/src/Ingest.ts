// Each method finds its inputs, and then they all take the same way, which is `internal/pipeline/run.ts`:
//
//   find inputs → read → find each conversation's places → Archivist, a batch at a time → bookmark
import type { ConfigError } from "effect/Config"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Archivist, type SinkError } from "forkleaf/archivist"
import { GitRunner } from "forkleaf/git-layer"
import type { StoreError } from "forkleaf/memory-tree"
import { FileReader } from "./FileReader.ts"
import type { IngestError } from "./IngestError.ts"
import { archive } from "./internal/archive.ts"
import { sync, syncSession } from "./internal/sync.ts"
import { Ledger } from "./Ledger.ts"
import type { Archivable, ArchiveOptions, IngestOptions, SyncOptions } from "./options.ts"
import type { IngestReport, SyncReport } from "./reports.ts"

/** What ends a run. An input that cannot be read does not: it is in the report. */
type RunError = IngestError | SinkError | StoreError

/** Finds conversations in files and in coding agents' folders, and archives them. Running it again is always safe. */
export class Ingest extends Context.Service<
  Ingest,
  {
    /** Archives files, everything under folders, streams of bytes, and conversations that are at hand. */
    readonly archive: (
      paths: ReadonlyArray<Archivable>,
      options?: ArchiveOptions,
    ) => Effect.Effect<IngestReport, RunError>
    /** Archives what has changed in the folders where coding agents keep their sessions. */
    readonly sync: (options?: SyncOptions) => Effect.Effect<SyncReport, RunError | ConfigError>
    /** Does the same for one session's file and those of its sub-agents, as an agent's hook needs. */
    readonly syncSession: (path: string, options?: IngestOptions) => Effect.Effect<SyncReport, RunError | ConfigError>
  }
>()("forkleaf/ingest/Ingest") {
  /** Git is asked for projects. The `FileReader` that this Layer is given, if any, does the reading. */
  static readonly layer: Layer.Layer<Ingest, never, Archivist | GitRunner | Ledger> = Layer.effect(
    Ingest,
    Effect.gen(function* () {
      // Only these, so that everything else, such as the namespace, is the caller's.
      const services = Context.pick(
        Archivist,
        GitRunner,
        Ledger,
        FileReader,
      )(yield* Effect.context<Archivist | GitRunner | Ledger>())
      return Ingest.of({
        archive: (paths, options) => Effect.provide(archive(paths, options), services),
        sync: (options) => Effect.provide(sync(options), services),
        syncSession: (path, options) => Effect.provide(syncSession(path, options), services),
      })
    }),
  )
}
