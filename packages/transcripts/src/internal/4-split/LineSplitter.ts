import type { Reason } from "../../TranscriptError.ts"
import { maxDepth, maxLineBytes, MiB, tooLarge } from "../limits.ts"
import { Brackets } from "./Brackets.ts"
import { Char, spaceAt } from "./characters.ts"
import { exportedOrRefused, mayBeExported } from "./exportedSession.ts"
import { type Piece, refusal, type Splitter } from "./Piece.ts"
import { Unfinished } from "./Unfinished.ts"

const tooLong = (line: number): Reason => tooLarge(`line ${line} is longer than ${maxLineBytes / MiB} MiB`)

const excessOf = (bytes: Buffer, line: number): Reason | undefined => {
  if (bytes.length > maxLineBytes) return tooLong(line)
  // A shorter line cannot be past a limit, which spares nearly all of them the scan.
  if (bytes.length <= maxDepth) return undefined
  const brackets = new Brackets()
  brackets.scan(bytes, 0)
  return brackets.excess(line)
}

/** Splits on the LF byte, which no JSON string or UTF-8 character holds, so damage ends with its line. */
export class LineSplitter implements Splitter {
  private readonly unfinished = new Unfinished()
  private line: number

  constructor(firstLine: number) {
    this.line = firstLine
  }

  push(chunk: Buffer): ReadonlyArray<Piece> {
    const pieces: Array<Piece> = []
    for (let start = 0; ; this.line++) {
      if (this.unfinished.length === 0) {
        const space = spaceAt(chunk, start)
        start = space.end
        this.line += space.lineBreaks
      }
      const end = chunk.indexOf(Char.lineFeed, start)
      const bytes = chunk.subarray(start, end < 0 ? chunk.length : end)
      if (this.unfinished.length + bytes.length > maxLineBytes && !mayBeExported(this.unfinished, bytes)) {
        return [...pieces, refusal(tooLong(this.line))]
      }
      if (end < 0) {
        if (bytes.length > 0) this.unfinished.add(bytes)
        return pieces
      }
      pieces.push(this.pieceOf(this.unfinished.finish(bytes)))
      start = end + 1
    }
  }

  end(): ReadonlyArray<Piece> {
    return this.unfinished.length === 0 ? [] : [this.pieceOf(this.unfinished.finish())]
  }

  private pieceOf(bytes: Buffer): Piece {
    const { line } = this
    const excess = excessOf(bytes, line)
    return excess === undefined ? { _tag: "Value", bytes, line } : exportedOrRefused(bytes, line, excess)
  }
}
