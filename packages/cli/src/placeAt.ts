// A module of its own, so that git is loaded only by the commands that ask for a project.
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { Place } from "forkleaf/core"
import { GitRunner } from "#git-layer/GitRunner"
import { findPlace } from "#git-layer/repo/project"

/** The place of a working directory. If git gives no answer, its project is a guess, and it has no repository. */
export const placeAt = (cwd: string): Effect.Effect<Place & { readonly project: string }> =>
  findPlace({ cwd }).pipe(
    Effect.retry({ times: 1 }),
    Effect.tapError(({ message }) => Effect.logWarning(`The project is a guess. ${message}`)),
    Effect.orElseSucceed(() => ({ folder: cwd, project: resolve(cwd) })),
    Effect.provide(GitRunner.layer),
  )
