import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { optionalFlag } from "./flags.ts"
import { type Globals, Repo } from "./globals.ts"

/** The project of a working directory. Git is loaded only now, since most commands never ask. */
const projectAt = Effect.fnUntraced(function* (cwd: string) {
  const { GitRunner, resolveProject } = yield* Effect.promise(() => import("forkleaf/git-layer"))
  return yield* Effect.provide(resolveProject({ cwd }), GitRunner.layer)
})

export const projectFlag = optionalFlag("project", "P", 'Only this project; "." is the one that you are in')

export const projectNamed = (project: string | undefined): Effect.Effect<string | undefined, never, Globals> =>
  project === "." ? Repo.use((repo) => projectAt(resolve(repo))) : Effect.succeed(project)
