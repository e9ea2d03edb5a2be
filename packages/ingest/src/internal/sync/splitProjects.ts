import { isAbsolute } from "node:path"
import * as Effect from "effect/Effect"
import { findPlace } from "forkleaf/git-layer"
import { Ledger } from "../../Ledger.ts"

/**
 * Earlier releases named a project after its folder while it had no origin, or once its worktree was removed. Git can tell
 * what those folders belong to, even if the apps have deleted the sessions' files since.
 */
export const joinSplitProjects = Effect.gen(function* () {
  const ledger = yield* Ledger
  for (const cwd of (yield* ledger.projects).filter(isAbsolute)) {
    yield* findPlace({ cwd }).pipe(
      Effect.flatMap(ledger.notePlace),
      Effect.catchTag("GitError", () => Effect.void),
    )
  }
})
