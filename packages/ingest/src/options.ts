import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { Conversation } from "forkleaf/core"
import { type FormatName, formatNames } from "forkleaf/transcripts"
import { optionalFunction, Options, optionalSwitch } from "#core/input/decode"
import type { IngestEvent } from "./reports.ts"

/** A path, the bytes of a file under a name for messages and ids, or a conversation that needs no reading. */
export type Archivable =
  | string
  | { readonly name: string; readonly bytes: Stream.Stream<Uint8Array, unknown> }
  | Conversation

const Bytes = Schema.declare((value): value is Stream.Stream<Uint8Array, unknown> => Stream.isStream(value), {
  expected: "a Stream",
})
export const Archivable = Schema.Union([
  Schema.String,
  Schema.Struct({ name: Schema.String, bytes: Bytes }),
  Schema.toType(Conversation),
])

/** The options that every method of `Ingest` takes. */
export interface IngestOptions {
  /** Whether secrets are replaced with markers. The default is true. */
  readonly redact?: boolean | undefined
  /** With `false`, the memory stores no footprints from now on, until its `keepFootprints(true)`. */
  readonly keepFootprint?: boolean | undefined
  /** Hears of progress and of warnings. By default, warnings are logged. */
  readonly onEvent?: ((event: IngestEvent) => Effect.Effect<void>) | undefined
}

const common = {
  redact: optionalSwitch,
  keepFootprint: optionalSwitch,
  onEvent: optionalFunction<(event: IngestEvent) => Effect.Effect<void>>(),
}
const format = Schema.optional(Schema.Literals(formatNames))
const name = Schema.optional(Schema.NonEmptyString)

export const IngestInput = Options(common)

/** The options of `Ingest.archive`. */
export interface ArchiveOptions extends IngestOptions {
  /** Reads only this format. By default it is told from the content. */
  readonly format?: FormatName | undefined
  /** Stores everything under this project. By default, each conversation's working directory gives it. */
  readonly project?: string | undefined
  /** Stores the one conversation under this id. If there are several, nothing is stored. */
  readonly sessionId?: string | undefined
  /** The memory's own SQLite file, which is then never read as an input, even if it is in one of the folders. */
  readonly memoryPath?: string | undefined
}

export const ArchiveInput = Options({ ...common, format, project: name, sessionId: name, memoryPath: name })

/** The options of `Ingest.sync`. */
export interface SyncOptions extends IngestOptions {
  /** Looks in this home folder, and ignores settings such as `CODEX_HOME` that would lead out of it. */
  readonly home?: string | undefined
}

export const SyncInput = Options({ ...common, home: name })

/** The options of `preview`. */
export interface PreviewOptions extends IngestOptions {
  /** Reads only this format. By default it is told from the content. */
  readonly format?: FormatName | undefined
  /** With `false`, git is not asked for the conversations' projects. */
  readonly findProjects?: boolean | undefined
}

export const PreviewInput = Options({ ...common, format, findProjects: optionalSwitch })
