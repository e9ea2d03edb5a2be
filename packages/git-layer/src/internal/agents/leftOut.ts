// Work that no transfer takes. It is named, so that nothing stays behind in silence.
import * as Effect from "effect/Effect"
import { branchScopedPaths, type Layout } from "forkleaf/core"
import { inLayout, parseEntryPath } from "#core/rules"
import { isCompaction } from "../repo/commitMessages.ts"
import { listChanges } from "../repo/commits.ts"
import { listFiles, pathsOf } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"

/** Files under `messages/` that are no entries. */
export const strayFiles = Effect.fnUntraced(function* (repo: Repository, commit: string, layout: Layout) {
  const files = yield* listFiles(repo, commit, [inLayout("messages", layout)])
  return pathsOf(files).filter((path) => !parseEntryPath(path, layout))
})

/** Files that an agent has put, since its birth, on the other paths that never cross: a new `skills/`, say. */
export const workOnOwnPaths = Effect.fnUntraced(function* (
  repo: Repository,
  birth: string,
  tip: string,
  layout: Layout,
) {
  const paths = branchScopedPaths(layout).filter((path) => path !== inLayout("messages", layout))
  const written = new Set<string>()
  for (const { message, changes } of yield* listChanges(repo, tip, [birth], paths)) {
    for (const { path, after } of changes) {
      if (after === undefined || isCompaction(message)) written.delete(path)
      else written.add(path)
    }
  }
  return [...written]
})
