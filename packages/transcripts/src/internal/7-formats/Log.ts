import { Dialog, type Warn } from "../8-dialog/Dialog.ts"
import type { Draft } from "../8-dialog/transcripts.ts"
import type { Fields } from "../fields.ts"
import type { Place } from "../Place.ts"

/** One session's log while it is read. It is given every record, from the one that was recognised on. */
export abstract class Log {
  dialog: Dialog
  protected readonly place: Place

  constructor(warn: Warn, place: Place) {
    this.dialog = new Dialog(warn)
    this.place = place
  }

  /** Whether the record starts another session, as in logs that were joined with `cat`. */
  endsBefore(_record: Fields): boolean {
    return false
  }

  /** A record's JSON without parts that are large and never read, so that they need not be decoded or parsed. */
  withoutBulk(json: Buffer): Buffer {
    return json
  }

  abstract push(record: Fields): void

  /** Gives `undefined` if the log only opened like this app's, and its messages are in some other shape. */
  abstract end(): Draft | undefined
}
