import * as Effect from "effect/Effect"
import { assembleContext, branchScopedPaths } from "forkleaf/core"
import { findAgent } from "../repo/branches.ts"
import { layoutAt, listFiles, readFiles } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"

export const context = Effect.fn("Agents.context")(function* (repo: Repository, wanted: string) {
  const { commit } = yield* findAgent(repo, wanted)
  const layout = yield* layoutAt(repo, commit)
  const files = yield* readFiles(repo, yield* listFiles(repo, commit, branchScopedPaths(layout)))
  return yield* Effect.fromResult(assembleContext(files, layout))
})
