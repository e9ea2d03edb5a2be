import type { Reason } from "../../TranscriptError.ts"

/** What the bytes of an input are split into. */
export type Piece =
  /** A line, a top-level value, or an element of a top-level array. */
  | { readonly _tag: "Value"; readonly bytes: Buffer; readonly line: number }
  /** A value that was too large to be parsed in one go. */
  | { readonly _tag: "Parsed"; readonly value: object; readonly line: number }
  | { readonly _tag: "ArrayEnd" }
  | { readonly _tag: "Refusal"; readonly reason: Reason }

export interface Splitter {
  readonly push: (chunk: Buffer) => ReadonlyArray<Piece>
  readonly end: () => ReadonlyArray<Piece>
}

export const refusal = (reason: Reason): Piece => ({ _tag: "Refusal", reason })

export const notUnderstood = (detail: string): Piece => refusal({ _tag: "NotUnderstood", detail })

export const LF = 0x0a

const isSpace = (byte: number | undefined): boolean => byte === 0x20 || byte === LF || byte === 0x0d || byte === 0x09

/** Moves past white space, counting its line breaks into `place.line`. Gives where it ends. */
export const skipSpace = (chunk: Buffer, from: number, place: { line: number }): number => {
  let { line } = place
  let at = from
  for (; at < chunk.length && isSpace(chunk[at]); at++) if (chunk[at] === LF) line++
  place.line = line
  return at
}
