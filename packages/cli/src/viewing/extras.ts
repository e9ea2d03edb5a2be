import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { readLog } from "forkleaf/harness"
import type { Extras } from "forkleaf/viewer"
import { type Globals, Repo } from "../globals.ts"
import { why } from "../why/why.ts"

export const extras: Effect.Effect<Extras, never, Globals> = Effect.gen(function* () {
  const cwd = resolve(yield* Repo)
  const globals = yield* Effect.context<Globals>()
  return {
    readLog,
    why: (hash) =>
      why(hash, cwd).pipe(
        Effect.catchTag("UsageError", () => Effect.succeed(null)),
        Effect.provideContext(globals),
      ),
  }
})
