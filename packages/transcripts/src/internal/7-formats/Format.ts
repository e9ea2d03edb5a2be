import type * as Effect from "effect/Effect"
import type * as Stream from "effect/Stream"
import type { FoundSession } from "../../Transcript.ts"
import type { TranscriptError } from "../../TranscriptError.ts"
import type { Dialog, Warn } from "../8-dialog/Dialog.ts"
import type { Draft } from "../8-dialog/transcripts.ts"
import type { Fields } from "../fields.ts"
import type { Place } from "../Place.ts"
import type { Log } from "./Log.ts"

/** One tool's way of keeping conversations. Its `kind` says what it is given to read. Several may share a name. */
export type Format = JsonFormat | TextFormat | FolderFormat | DatabaseFormat

/** A format that is given JSON values, already unpacked, split and parsed. */
export type JsonFormat = ConversationFormat | MessageFormat | LogFormat

interface Recognised<Name extends string> {
  readonly name: Name
  readonly recognises: (value: Fields) => boolean
}

/** One value is one conversation. */
export interface ConversationFormat<Name extends string = string> extends Recognised<Name> {
  readonly kind: "conversation"
  /** Gives a string, which says why, if the value is too damaged to read. */
  readonly read: (value: Fields, dialog: Dialog, place: Place) => Draft | string
}

/** One value is one message of an API. `recognises` looks for what sets this API's messages apart. */
export interface MessageFormat<Name extends string = string> extends Recognised<Name> {
  readonly kind: "message"
  /** The messages of a request or a response, if `body` is one. */
  readonly messagesIn: (body: Fields) => ReadonlyArray<unknown>
  readonly read: (message: Fields, dialog: Dialog) => void
}

/** One value is one record in an agent's log of a session. */
export interface LogFormat<Name extends string = string> extends Recognised<Name> {
  readonly kind: "log"
  readonly open: (warn: Warn, place: Place) => Log
}

/** Text that is not JSON, such as Markdown. It may come packed, in UTF-16, or with any line ends. */
export interface TextFormat<Name extends string = string> {
  readonly kind: "text"
  readonly name: Name
  /** It is shown the first 4 KiB of every text, before that is tried as JSON. */
  readonly recognises: (opening: string) => boolean
  readonly read: (lines: ReadonlyArray<string>, warn: Warn, place: Place) => Iterable<Draft>
}

/** A folder that holds one conversation twice. Reading the folder reads `mainFile`, and a walk passes over `copy`. */
export interface FolderFormat<Name extends string = string> {
  readonly kind: "folder"
  readonly name: Name
  readonly mainFile: string
  readonly copy: string
}

/** A SQLite database. The format opens it in place, since its newest rows may be in a file beside it. */
export interface DatabaseFormat<Name extends string = string> {
  readonly kind: "database"
  readonly name: Name
  readonly list: (path: string) => Effect.Effect<ReadonlyArray<FoundSession>, TranscriptError>
  /** Reads the sessions with these ids, or all of them. Both fail as `NotUnderstood` for another app's database. */
  readonly read: (
    path: string,
    sessionIds: ReadonlyArray<string> | undefined,
    warn: Warn,
  ) => Stream.Stream<Draft, TranscriptError>
}
