import * as Effect from "effect/Effect"
import type { Globals } from "../globals.ts"
import { warn } from "../output.ts"
import { isServerUrl, storeLocation } from "../store.ts"

/** Says why words that can no longer be read may still be on the disk. */
export const warnNotErased: Effect.Effect<void, never, Globals> = Effect.flatMap(storeLocation, (location) =>
  warn(
    isServerUrl(location)
      ? "PostgreSQL keeps deleted rows in its files, its WAL and its backups until they are rewritten."
      : "the words can no longer be read, but their bytes are still in the store's files: a reader has it open, or the disk is full. Run this again later.",
  ),
)
