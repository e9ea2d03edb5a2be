import type * as Effect from "effect/Effect"
import type { Format } from "./7-formats/Format.ts"

/** What every stage is told about the input that it works on. */
export interface Input {
  readonly name: string
  /** Set if it is a file on disk, whose neighbours can be looked at. */
  readonly path?: string | undefined
  /** The formats that it may be in. If the caller named one, they all have that name. */
  readonly formats: ReadonlyArray<Format>
  /** The only sessions of a database that are wanted. */
  readonly sessionIds?: ReadonlyArray<string> | undefined
  readonly onWarning: (message: string) => Effect.Effect<void>
  /** Hears how many more JSON values have been read. */
  readonly onValues?: (count: number) => void
}
