import type { Reason } from "../../TranscriptError.ts"
import { maxDepth, maxItems, tooLarge } from "../limits.ts"
import { Char } from "./characters.ts"

const { backslash, closeBrace, closeBracket, comma, lineFeed, openBrace, openBracket, quote } = Char

/** Finds where one JSON value ends, across chunks, and whether it is safe to parse. It checks no syntax. */
export class Brackets {
  lineBreaks = 0
  private depth = 0
  private items = 0
  private inString = false
  /** 1 if the last chunk ended in a backslash, which escapes the first byte of the next. */
  private escapedBytes = 0

  get isTooDeep(): boolean {
    return this.depth > maxDepth
  }

  /** Gives the place after the value's last byte, or -1 if the value goes on or is past a limit. */
  scan(bytes: Buffer, from: number): number {
    // In local variables, since this loop runs for every byte.
    let { depth, inString, items } = this
    let end = -1
    let at = from + this.escapedBytes
    while (at < bytes.length && end < 0) {
      const byte = bytes[at++]
      if (byte === quote) {
        inString = !inString
        if (!inString && depth === 0) end = at
      } else if (inString) {
        if (byte === backslash) at++
      } else if (byte === openBrace || byte === openBracket) {
        items++
        if (++depth > maxDepth) break
      } else if (byte === closeBrace || byte === closeBracket) {
        if (--depth <= 0) end = at
      } else if (byte === comma) items++
      else if (byte === lineFeed) this.lineBreaks++
    }
    this.escapedBytes = Math.max(0, at - bytes.length)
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
