import type * as Effect from "effect/Effect"
import type { GitRunner } from "forkleaf/git-layer"
import type { Input } from "../Input.ts"

/** Files that `archive` meets in a folder, and that must not be read one by one. */
export interface Store {
  /** Gives all its conversations. */
  readonly input: Input
  readonly owns: (path: string) => boolean
}

/** Finds the stores of one kind that some files are part of. */
export type StoreFinder = (paths: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<Store>, never, GitRunner>
