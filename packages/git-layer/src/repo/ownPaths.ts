import * as Effect from "effect/Effect"
import type { Layout } from "forkleaf/core"
import { diffTrees, outside, pathsOf, type Read } from "./objects.ts"
import type { Repository } from "./repository.ts"

/** The work files that differ between two commits of an agent's branch. */
export const changedWork = (repo: Repository, layout: Layout, from: string, to: string): Read<ReadonlyArray<string>> =>
  from === to ? Effect.succeed([]) : Effect.map(diffTrees(repo, from, to, [], outside(repo.ownPaths(layout))), pathsOf)
