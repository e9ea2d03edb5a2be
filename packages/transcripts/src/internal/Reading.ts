import { isAscii, isUtf8 } from "node:buffer"
import * as Predicate from "effect/Predicate"
import type { Transcript } from "../Transcript.ts"
import type { Reason } from "../TranscriptError.ts"
import { withoutByteOrderMark } from "./bytes/encoding.ts"
import { Collector } from "./Collector.ts"
import type { Fields } from "./fields.ts"
import type { FormatName } from "./formats/index.ts"
import { parseJson, parseLenientJson, salvage } from "./json/parse.ts"
import type { Piece } from "./json/Piece.ts"
import { release } from "./json/Unfinished.ts"
import { maxLineBytes, MiB } from "./limits.ts"

const maxWarnings = 20
/** A repair holds several copies of the text. */
const maxRepairedLength = 16 * MiB
/** An input is given up after this many values if none was understood, or after this many damaged ones in a row. */
const patience = 10_000

// Tells a transcript that is broken, which is a failure, from a broken file of another kind.
const transcriptKey = /"(?:role|messages|mapping|chat_messages|conversations|sessionId|parentUuid|session_meta)"/

/** One input's way from pieces to transcripts: parsing, getting past damage, and the verdict at the end. */
export class Reading {
  isOver = false
  values = 0
  /** Why the input could not be read to its end. */
  refusal: Reason | undefined
  private readonly collector: Collector
  private readonly format: FormatName | undefined
  private readonly warnings: Array<string> = []
  private warningCount = 0
  private line = 0
  private damagedInARow = 0
  private firstDamage: { readonly line: number; readonly isTranscript: boolean } | undefined

  constructor(name: string, format: FormatName | undefined) {
    this.collector = new Collector(name, format, (message) => this.warn(message))
    this.format = format
  }

  push(pieces: ReadonlyArray<Piece>): void {
    for (const piece of pieces) {
      if (piece._tag === "Value") this.read(piece.line, () => this.skim(piece.bytes) ?? this.parse(piece.bytes))
      else if (piece._tag === "Parsed") this.read(piece.line, () => piece.value)
      else if (piece._tag === "ArrayEnd") this.collector.endList()
      else this.refusal = (piece.reason._tag === "Damaged" ? this.verdict() : undefined) ?? piece.reason
      this.refusal ??= this.collector.excess ?? this.impatience()
      this.isOver = this.refusal !== undefined
      if (this.isOver) return
    }
  }

  end(pieces: ReadonlyArray<Piece>): void {
    this.push(pieces)
    if (this.isOver) return
    this.isOver = true
    this.collector.end()
    if (this.warningCount > maxWarnings) this.warnings.push(`and ${this.warningCount - maxWarnings} more warnings`)
    this.refusal = this.collector.excess ?? this.verdict()
  }

  takeTranscripts(): ReadonlyArray<Transcript> {
    return this.collector.transcripts.splice(0)
  }

  /** Warnings wait until the input is known to be a transcript: any other gets just one message. */
  takeWarnings(): ReadonlyArray<string> {
    return this.collector.isUnderstood ? this.warnings.splice(0) : []
  }

  private read(line: number, parse: () => unknown): void {
    this.line = line
    this.values++
    const value = parse()
    this.damagedInARow = value === undefined ? this.damagedInARow + 1 : 0
    this.collector.push(value)
  }

  /**
   * Decoding UTF-8 and parsing wide strings is a third of the cost of reading a log, nearly all of it for tool output.
   * Read as Latin-1, a line has the same structure, which is enough to tell whether its text is needed.
   */
  private skim(bytes: Buffer): Fields | undefined {
    const log = this.collector.openLog
    const record = log === undefined || bytes.length > maxLineBytes ? undefined : parseJson(bytes.toString("latin1"))
    return Predicate.isObject(record) && (log?.isNoise(record) || isAscii(bytes)) ? record : undefined
  }

  private parse(bytes: Buffer): unknown {
    const isWellFormed = isUtf8(bytes)
    // Files that were joined have their byte order marks in the middle.
    const text = withoutByteOrderMark(bytes).toString()
    release(bytes)
    const canRepair = text.length < maxRepairedLength
    const strict = parseJson(text)
    const value = strict === undefined && canRepair ? parseLenientJson(text) : strict
    if (value === undefined) {
      this.firstDamage ??= { line: this.line, isTranscript: transcriptKey.test(text) }
      const whole = canRepair ? salvage(text) : []
      this.warn(`damaged JSON was skipped${whole.length > 0 ? ", but for the whole records in it" : ""}`)
      for (const record of whole) this.collector.push(record)
    } else if (!isWellFormed) this.warn("bytes that are not UTF-8 were replaced with U+FFFD; save the file as UTF-8")
    return value
  }

  private warn(message: string): void {
    if (++this.warningCount <= maxWarnings) this.warnings.push(`line ${this.line}: ${message}`)
  }

  private impatience(): Reason | undefined {
    if (!this.collector.isUnderstood) return this.values < patience ? undefined : this.verdict()
    if (this.damagedInARow < patience) return undefined
    return { _tag: "Damaged", detail: `the ${patience} lines up to line ${this.line} are not JSON` }
  }

  /** Why the input is refused, if nothing in it was understood. One with no values at all is just empty. */
  private verdict(): Reason | undefined {
    const { isUnderstood, firstInvalid } = this.collector
    if (isUnderstood || this.values === 0) return undefined
    if (firstInvalid !== undefined) return { _tag: "Damaged", detail: `it is ${firstInvalid}` }
    if (this.firstDamage !== undefined) {
      const { line, isTranscript } = this.firstDamage
      const detail = `what starts at line ${line} is cut off, or is not valid JSON`
      return { _tag: isTranscript ? "Damaged" : "NotUnderstood", detail }
    }
    const expected = this.format === undefined ? "any known format" : `the ${this.format} format`
    return { _tag: "NotUnderstood", detail: `it is JSON, but not in ${expected}` }
  }
}
