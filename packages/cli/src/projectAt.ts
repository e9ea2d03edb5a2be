// A module of its own, so that git is loaded only by the commands that ask for a project.
import * as Effect from "effect/Effect"
import { GitRunner, resolveProject } from "forkleaf/git-layer"

/** The project of a working directory. */
export const projectAt = (cwd: string): Effect.Effect<string> =>
  Effect.provide(resolveProject({ cwd }), GitRunner.layer)
