import type { Reason } from "../../TranscriptError.ts"

/** What the bytes of an input are split into. */
export type Piece =
  /** A line, a top-level value, or an element of a top-level array. */
  | { readonly _tag: "Value"; readonly bytes: Buffer; readonly line: number }
  /** A value that was too large to be parsed in one go. */
  | { readonly _tag: "Parsed"; readonly value: object; readonly line: number }
  /** The end of a top-level array. */
  | { readonly _tag: "ArrayEnd" }
  /** The rest of the input cannot be split. */
  | { readonly _tag: "Refusal"; readonly reason: Reason }

/** Cuts JSON text into pieces as its chunks arrive. A piece is good only until the next chunk is pulled. */
export interface Splitter {
  readonly push: (chunk: Buffer) => ReadonlyArray<Piece>
  readonly end: () => ReadonlyArray<Piece>
}

/** The piece that ends an input early. */
export const refusal = (reason: Reason): Piece => ({ _tag: "Refusal", reason })
