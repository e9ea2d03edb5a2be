import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { optionalFlag } from "./flags.ts"
import { type Globals, Repo } from "./globals.ts"

const projectHere = Effect.gen(function* () {
  const { projectAt } = yield* Effect.promise(() => import("./projectAt.ts"))
  return yield* projectAt(resolve(yield* Repo))
})

export const projectFlag = optionalFlag("project", "P", 'Only this project; "." is the one that you are in')

export const projectNamed = (project: string | undefined): Effect.Effect<string | undefined, never, Globals> =>
  project === "." ? projectHere : Effect.succeed(project)
