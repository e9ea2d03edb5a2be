import type { Reason } from "../../TranscriptError.ts"
import { maxValueBytes, MiB, tooLarge } from "../limits.ts"
import { Brackets } from "./Brackets.ts"
import { Char, spaceAt } from "./characters.ts"
import { exportedOrRefused, mayBeExported } from "./exportedSession.ts"
import { type Piece, refusal, type Splitter } from "./Piece.ts"
import { Unfinished } from "./Unfinished.ts"

// Text outside any object, array or string is not kept. One of these is parsed in its place.
const anyScalar = Buffer.from("null")
const anyDamage = Buffer.from("?")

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
        const space = spaceAt(chunk, at)
        at = space.end
        this.line += space.lineBreaks
        if (at === chunk.length) break
        const byte = chunk.readUInt8(at)
        if (!this.opensValue(byte)) {
          pieces.push(...this.takeByteBetweenValues(byte))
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

  private opensValue(byte: number): boolean {
    if (byte === Char.openBracket) return this.inArray
    if (byte === Char.quote) return this.strayLine !== this.line
    return byte === Char.openBrace
  }

  private takeByteBetweenValues(byte: number): ReadonlyArray<Piece> {
    if (byte === Char.openBracket) {
      this.inArray = true
      return []
    }
    if (byte === Char.closeBracket && this.inArray) {
      this.inArray = false
      return [{ _tag: "ArrayEnd" }]
    }
    if (byte === Char.comma) {
      this.strayLine = 0
      return []
    }
    // Stray text counts once, up to the next comma or line. A number or a literal is harmless, and all else is damage.
    if (this.strayLine === this.line) return []
    this.strayLine = this.line
    const isScalar = /[-\dntf]/.test(String.fromCharCode(byte))
    return [{ _tag: "Value", bytes: isScalar ? anyScalar : anyDamage, line: this.line }]
  }
}
