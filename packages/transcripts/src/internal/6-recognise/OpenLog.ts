import type { Log } from "../7-formats/Format.ts"
import { millisOf } from "../8-dialog/time.ts"
import type { Draft } from "../8-dialog/transcripts.ts"
import type { Fields } from "../fields.ts"

/** A log that is being read, and the period that its records span. */
export class OpenLog {
  readonly name: string
  readonly reader: Log
  private from = Infinity
  private to = -Infinity

  constructor(name: string, reader: Log) {
    this.name = name
    this.reader = reader
  }

  push(record: Fields): void {
    // No comparison holds for a record without a time, whose `millis` is NaN.
    const millis = millisOf(record.timestamp)
    if (millis < this.from) this.from = millis
    if (millis > this.to) this.to = millis
    this.reader.push(record)
  }

  end(): Draft | undefined {
    const { name, from, to } = this
    const draft = this.reader.end()
    return draft && { source: name, period: from <= to ? { from, to } : undefined, ...draft }
  }
}
