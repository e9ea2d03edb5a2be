import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { MemoryTree, type StoreError } from "forkleaf/memory-tree"
import { optionalFlag } from "./flags.ts"
import { type Globals, Repo } from "./globals.ts"

/** The place that the command runs in. */
export const placeHere = Effect.gen(function* () {
  const { placeAt } = yield* Effect.promise(() => import("./placeAt.ts"))
  return yield* placeAt(resolve(yield* Repo))
})

export const projectFlag = optionalFlag("project", "P", 'Only this project; "." is the one that you are in')

/** `.` stands for the project that the memory has this place under, even if its origin or folder has changed since. */
export const projectNamed = (
  project: string | undefined,
): Effect.Effect<string | undefined, StoreError, Globals | MemoryTree> =>
  project === "."
    ? Effect.flatMap(placeHere, (place) => MemoryTree.use((memory) => memory.projectAt(place)))
    : Effect.succeed(project)
