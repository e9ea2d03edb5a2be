// A module of its own, so that git is loaded only by the commands that ask for a project.
import * as Effect from "effect/Effect"
import type { Place } from "forkleaf/core"
import { findPlace, GitRunner, resolveProject } from "forkleaf/git-layer"

/** The place of a working directory. If git gives no answer, its project is a guess, and it has no repository. */
export const placeAt = (cwd: string): Effect.Effect<Place & { readonly project: string }> =>
  findPlace({ cwd }).pipe(
    Effect.catch(() => Effect.map(resolveProject({ cwd }), (project) => ({ folder: cwd, project }))),
    Effect.provide(GitRunner.layer),
  )
