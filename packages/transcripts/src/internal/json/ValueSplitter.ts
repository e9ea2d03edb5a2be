import type { Reason } from "../../TranscriptError.ts"
import { maxValueBytes, MiB, tooLarge } from "../limits.ts"
import { Brackets } from "./Brackets.ts"
import { exportedOrRefused, mayBeExported } from "./exported.ts"
import { type Piece, refusal, skipSpace, type Splitter } from "./Piece.ts"
import { Unfinished } from "./Unfinished.ts"

const [scalar, damage] = [Buffer.from("null"), Buffer.from("?")]

/**
 * Splits JSON in any layout into its top-level values, and a top-level array into its elements, so that one of any size
 * streams. Effect's `JsonArray` reads just one array, and gives up at its first damaged element.
 */
export class ValueSplitter implements Splitter {
  line = 1
  private readonly unfinished = new Unfinished()
  private value: Brackets | undefined
  /** The limit that the value is past. */
  private excess: Reason | undefined
  private inArray = false
  /** The last line that had text outside any value. */
  private strayLine = 0

  get isBetweenValues(): boolean {
    return this.value === undefined && !this.inArray
  }

  push(chunk: Buffer): ReadonlyArray<Piece> {
    const pieces: Array<Piece> = []
    for (let at = 0; at < chunk.length;) {
      if (this.value === undefined) {
        at = skipSpace(chunk, at, this)
        if (at === chunk.length) break
        if (!this.opensValue(chunk.readUInt8(at), pieces)) {
          at++
          continue
        }
        this.value = new Brackets()
      }
      const end = this.value.scan(chunk, at)
      const bytes = chunk.subarray(at, end < 0 ? chunk.length : end)
      this.excess ??=
        this.unfinished.length + bytes.length > maxValueBytes
          ? tooLarge(`the JSON value at line ${this.line} is larger than ${maxValueBytes / MiB} MiB`)
          : this.value.excess(this.line)
      if (this.excess !== undefined && (this.value.isTooDeep || !mayBeExported(this.unfinished, bytes))) {
        return [...pieces, refusal(this.excess)]
      }
      if (end < 0) {
        this.unfinished.add(bytes)
        break
      }
      pieces.push(this.finish(bytes))
      this.line += this.value.lineBreaks
      this.value = undefined
      at = end
    }
    return pieces
  }

  end(): ReadonlyArray<Piece> {
    const { line, value } = this
    const cutOff: Array<Piece> = value === undefined ? [] : [this.finish()]
    if (!this.inArray) return cutOff
    return [...cutOff, refusal({ _tag: "Damaged", detail: `its JSON array is cut off or broken from line ${line} on` })]
  }

  private finish(rest?: Buffer): Piece {
    const { line, excess } = this
    const bytes = this.unfinished.finish(rest)
    this.excess = undefined
    return excess === undefined ? { _tag: "Value", bytes, line } : exportedOrRefused(bytes, line, excess)
  }

  /** Takes one byte between values. */
  private opensValue(byte: number, pieces: Array<Piece>): boolean {
    const isInStrayText = this.strayLine === this.line
    if (byte === 0x5b && !this.inArray) this.inArray = true
    else if (byte === 0x7b || byte === 0x5b || (byte === 0x22 && !isInStrayText)) return true
    else if (byte === 0x5d && this.inArray) {
      this.inArray = false
      pieces.push({ _tag: "ArrayEnd" })
    } else if (byte === 0x2c) this.strayLine = 0
    else if (!isInStrayText) {
      // A number or a literal is no record. Anything else is damage, for which its first byte stands.
      const isScalar = /[-\dntf]/.test(String.fromCharCode(byte))
      pieces.push({ _tag: "Value", bytes: isScalar ? scalar : damage, line: this.line })
      this.strayLine = this.line
    }
    return false
  }
}
