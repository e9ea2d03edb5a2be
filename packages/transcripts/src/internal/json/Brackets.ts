import type { Reason } from "../../TranscriptError.ts"
import { maxDepth, maxItems, tooLarge } from "../limits.ts"
import { LF } from "./Piece.ts"

/** Finds where one JSON value ends, across chunks, and whether it is safe to parse. It checks no syntax. */
export class Brackets {
  lineBreaks = 0
  private depth = 0
  private items = 0
  private inString = false
  private skip = 0

  get isTooDeep(): boolean {
    return this.depth > maxDepth
  }

  /** Gives the place after the value's last byte, or -1 if the value goes on or is past a limit. */
  scan(bytes: Buffer, from: number): number {
    let { depth, inString, items } = this
    let end = -1
    let at = from + this.skip
    while (at < bytes.length && end < 0) {
      const byte = bytes[at++]
      if (byte === 0x22) {
        inString = !inString
        if (!inString && depth === 0) end = at
      } else if (inString) {
        if (byte === 0x5c) at++
      } else if (byte === 0x7b || byte === 0x5b) {
        items++
        if (++depth > maxDepth) break
      } else if (byte === 0x7d || byte === 0x5d) {
        if (--depth <= 0) end = at
      } else if (byte === 0x2c) items++
      else if (byte === LF) this.lineBreaks++
    }
    this.skip = Math.max(0, at - bytes.length)
    this.depth = depth
    this.inString = inString
    this.items = items
    return end
  }

  /** The limit that the value is past, if any. */
  excess(line: number): Reason | undefined {
    if (this.isTooDeep) return tooLarge(`the JSON at line ${line} is nested more than ${maxDepth} deep`)
    return this.items > maxItems
      ? tooLarge(`the JSON value at line ${line} has more than ${maxItems} items`)
      : undefined
  }
}
