import type * as Effect from "effect/Effect"
import type { Format } from "./7-formats/Format.ts"

/** What every stage is told about the input that it works on. */
export interface Input {
  readonly name: string
  /** The formats that it may be in. There is just one if the caller named it. */
  readonly formats: ReadonlyArray<Format>
  readonly onWarning: (message: string) => Effect.Effect<void>
  /** Hears how many more JSON values have been read. */
  readonly onValues?: (count: number) => void
}
