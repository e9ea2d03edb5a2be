import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { PlatformError } from "effect/PlatformError"
import { EpisodicStoreError } from "./EpisodicStoreError.ts"

/** A failure of the file system as the store's own error. */
export const inaccessible =
  (path: string) =>
  (error: PlatformError): EpisodicStoreError => {
    const { cause } = error.reason
    return new EpisodicStoreError({
      reason: { _tag: "Inaccessible", path, detail: cause instanceof Error ? cause.message : error.message },
    })
  }

/** The names in a folder. One that is not there yet has none. */
export const namesIn = (fs: FileSystem, folder: string): Effect.Effect<ReadonlyArray<string>, EpisodicStoreError> =>
  fs.readDirectory(folder).pipe(
    Effect.catchReason("PlatformError", "NotFound", () => Effect.succeed([])),
    Effect.mapError(inaccessible(folder)),
  )
