import type { Log } from "../7-formats/Log.ts"
import { millisOf, parseTime } from "../8-dialog/time.ts"
import type { Draft } from "../8-dialog/transcripts.ts"
import type { Fields } from "../fields.ts"

/** Times in this spelling sort as text. */
const isPlainIso = (time: unknown): time is string => typeof time === "string" && time.length === 24 && time[23] === "Z"

/** A log that is being read, and the times of its records. */
export class OpenLog {
  readonly name: string
  readonly reader: Log
  // Kept as text, since parsing the time of every record took a fortieth of the reading.
  private earliest: string | undefined
  private latest: string | undefined
  private readonly recordTimes: Array<string> = []

  constructor(name: string, reader: Log) {
    this.name = name
    this.reader = reader
  }

  push(record: Fields): void {
    const time = isPlainIso(record.timestamp) ? record.timestamp : parseTime(record.timestamp)?.toJSON()
    if (typeof time === "string") {
      if (this.earliest === undefined || time < this.earliest) this.earliest = time
      if (this.latest === undefined || time > this.latest) this.latest = time
      if (time !== this.recordTimes.at(-1)) this.recordTimes.push(time)
    }
    this.reader.push(record)
  }

  end(): Draft | undefined {
    const [from, to] = [millisOf(this.earliest), millisOf(this.latest)]
    const period = Number.isNaN(from) || Number.isNaN(to) ? undefined : { from, to }
    const draft = this.reader.end()
    return draft && { source: this.name, period, recordTimes: period && this.recordTimes, ...draft }
  }
}
