import { isUtf8 } from "node:buffer"
import type { Transcript } from "../../Transcript.ts"
import type { Reason } from "../../TranscriptError.ts"
import type { Piece } from "../4-split/Piece.ts"
import { release } from "../4-split/Unfinished.ts"
import { Recogniser } from "../6-recognise/Recogniser.ts"
import { parseJson } from "../fields.ts"
import type { Input } from "../Input.ts"
import { MiB } from "../limits.ts"
import { type Damage, damageAt, whyNothingWasRead, whyToGiveUp } from "./refusals.ts"
import { parseLenientJson, wholeRecordsIn } from "./repair.ts"

const maxWarnings = 20
/** A repair holds several copies of the text. */
const maxRepairedLength = 16 * MiB

/** Parses the pieces of one input, gets past those that are damaged, and hands the values to a `Recogniser`. */
export class Parser {
  /** Why the input could not be read to its end. */
  refusal: Reason | undefined
  readonly recogniser: Recogniser
  /** The line of the value that is being read. */
  line = 0
  valueCount = 0
  damagedInARow = 0
  firstDamage: Damage | undefined
  private hasEnded = false
  private readonly warnings: Array<string> = []
  private warningCount = 0

  constructor(input: Input) {
    this.recogniser = new Recogniser(input, (message) => this.warn(message))
  }

  get isOver(): boolean {
    return this.hasEnded || this.refusal !== undefined
  }

  push(pieces: ReadonlyArray<Piece>): void {
    for (const piece of pieces) {
      if (piece._tag === "Refusal") this.refuse(piece.reason)
      else if (piece._tag === "ArrayEnd") this.recogniser.endList()
      else this.read(piece)
      this.refusal ??= this.recogniser.excess ?? whyToGiveUp(this)
      if (this.isOver) return
    }
  }

  /** Takes the last pieces of the input. */
  end(pieces: ReadonlyArray<Piece>): void {
    this.push(pieces)
    if (this.isOver) return
    this.hasEnded = true
    this.recogniser.end()
    if (this.warningCount > maxWarnings) this.warnings.push(`and ${this.warningCount - maxWarnings} more warnings`)
    this.refusal = this.recogniser.excess ?? whyNothingWasRead(this)
  }

  takeTranscripts(): ReadonlyArray<Transcript> {
    return this.recogniser.transcripts.splice(0)
  }

  /** Warnings wait until the input is known to be a transcript: any other input gets just one message. */
  takeWarnings(): ReadonlyArray<string> {
    return this.recogniser.isUnderstood ? this.warnings.splice(0) : []
  }

  /** A file that is cut off is called damaged only if it is a transcript: any other is just not understood. */
  private refuse(reason: Reason): void {
    this.refusal = reason._tag === "Damaged" ? (whyNothingWasRead(this) ?? reason) : reason
  }

  private read(piece: Extract<Piece, { readonly line: number }>): void {
    this.line = piece.line
    this.valueCount++
    const value = piece._tag === "Parsed" ? piece.value : this.parse(piece.bytes)
    this.damagedInARow = value === undefined ? this.damagedInARow + 1 : 0
    this.recogniser.push(value)
  }

  /** Gives `undefined` if the bytes are not JSON. */
  private parse(bytes: Buffer): unknown {
    const decoded = this.recogniser.withoutBulk(bytes).toString()
    const isWellFormed = !decoded.includes("\ufffd") || isUtf8(bytes)
    // Files that were joined have their byte order marks in the middle.
    const text = decoded.startsWith("\ufeff") ? decoded.slice(1) : decoded
    release(bytes)
    const canRepair = text.length < maxRepairedLength
    const strict = parseJson(text)
    const value = strict === undefined && canRepair ? parseLenientJson(text) : strict
    if (value === undefined) this.skipDamaged(text, canRepair ? wholeRecordsIn(text) : [])
    else if (!isWellFormed) this.warn("bytes that are not UTF-8 were replaced with U+FFFD; save the file as UTF-8")
    return value
  }

  private skipDamaged(text: string, wholeRecords: ReadonlyArray<unknown>): void {
    this.firstDamage ??= damageAt(this.line, text)
    this.warn(`damaged JSON was skipped${wholeRecords.length > 0 ? ", but for the whole records in it" : ""}`)
    for (const record of wholeRecords) this.recogniser.push(record)
  }

  private warn(message: string): void {
    this.warningCount++
    if (this.warningCount <= maxWarnings) this.warnings.push(`line ${this.line}: ${message}`)
  }
}
