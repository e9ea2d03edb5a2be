import type * as Effect from "effect/Effect"
import type * as Stream from "effect/Stream"
import type { TranscriptError } from "../../TranscriptError.ts"
import type { Dialog, Warn } from "../8-dialog/Dialog.ts"
import type { Draft } from "../8-dialog/transcripts.ts"
import type { Fields } from "../fields.ts"

/** One tool's way of keeping conversations. Its `kind` says what it is given to read. */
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
  readonly read: (value: Fields, dialog: Dialog) => Draft | string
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
  readonly open: (warn: Warn, fileName: string) => Log
}

/** One session's log while it is read. */
export interface Log {
  readonly dialog: Dialog
  /** Whether the record starts another session, as in logs that were joined with `cat`. */
  readonly endsBefore: (record: Fields) => boolean
  readonly push: (record: Fields) => void
  readonly end: () => Draft
}

/** Text that is not JSON, such as Markdown. It may come packed, in UTF-16, or with any line ends. */
export interface TextFormat<Name extends string = string> {
  readonly kind: "text"
  readonly name: Name
  /** It is shown the first 4 KiB of every text, before that is tried as JSON. */
  readonly recognises: (opening: string) => boolean
  readonly read: (lines: ReadonlyArray<string>, warn: Warn) => Iterable<Draft>
}

/** A folder whose files make sense only together. `findFiles` lists it as one entry. */
export interface FolderFormat<Name extends string = string> {
  readonly kind: "folder"
  readonly name: Name
  /** It is asked about every folder of a walk, so it has to be quick. */
  readonly recognises: (folder: string) => boolean
  readonly read: (folder: string, warn: Warn) => Stream.Stream<Draft, TranscriptError>
}

/** A SQLite database. The format opens it in place, since its newest rows may be in a file beside it. */
export interface DatabaseFormat<Name extends string = string> {
  readonly kind: "database"
  readonly name: Name
  /** It is asked only about files that start as SQLite's do. */
  readonly recognises: (path: string) => Effect.Effect<boolean, TranscriptError>
  readonly read: (path: string, warn: Warn) => Stream.Stream<Draft, TranscriptError>
}
