import { Char, spaceAt } from "./characters.ts"
import { LineSplitter } from "./LineSplitter.ts"
import type { Piece, Splitter } from "./Piece.ts"
import { ValueSplitter } from "./ValueSplitter.ts"

/** How many lines are looked at to tell JSON Lines from one value over many lines. */
const sampledLines = 6

const opensValue = (line: string): boolean => line.startsWith("{") || line.startsWith("[")

const closesValue = (line: string): boolean => line.endsWith("}") || line.endsWith("]")

/** Values in any layout, until the first line turns out to hold whole ones: the rest is then taken line by line. */
class FirstLineDecides implements Splitter {
  private readonly values = new ValueSplitter()
  private chosen: Splitter | undefined
  private hasStarted = false

  push(chunk: Buffer): ReadonlyArray<Piece> {
    if (this.chosen !== undefined) return this.chosen.push(chunk)
    const start = this.hasStarted ? 0 : spaceAt(chunk, 0).end
    this.hasStarted ||= start < chunk.length
    const end = chunk.indexOf(Char.lineFeed, start)
    if (end < 0) return this.values.push(chunk)
    const first = this.values.push(chunk.subarray(0, end))
    this.chosen = this.values.isBetweenValues ? new LineSplitter(this.values.line) : this.values
    return [...first, ...this.chosen.push(chunk.subarray(end))]
  }

  end(): ReadonlyArray<Piece> {
    return (this.chosen ?? this.values).end()
  }
}

const firstLines = (head: Buffer, count: number): ReadonlyArray<string> => {
  const lines: Array<string> = []
  for (let start = 0; lines.length < count;) {
    start = spaceAt(head, start).end
    if (start >= head.length) break
    const found = head.indexOf(Char.lineFeed, start)
    const end = found < 0 ? head.length : found
    lines.push(head.toString("latin1", start, end).trimEnd())
    start = end + 1
  }
  return lines
}

/** Chooses how to split a text from its head, which may be the whole of it. Gives `undefined` if it is not JSON. */
export const splitterFor = (head: Buffer, isWhole: boolean): Splitter | undefined => {
  const lines = firstLines(head, sampledLines)
  const [first = "{"] = lines
  const hasAllLines = isWhole && lines.length < sampledLines
  // Within one JSON value, a whole record is never followed by another without a comma, nor by the end.
  const isRecord = (line: string, place: number): boolean => {
    if (!opensValue(line) || !closesValue(line)) return false
    const next = lines[place + 1]
    return next === undefined ? place > 0 && hasAllLines : opensValue(next)
  }
  if (opensValue(first)) return lines.some(isRecord) ? new LineSplitter(1) : new FirstLineDecides()
  // Only a first line may be other text, or a page that quotes a transcript would be read as one.
  return lines.slice(0, 2).some(isRecord) ? new LineSplitter(1) : undefined
}
