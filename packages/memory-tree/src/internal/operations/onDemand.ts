// The operations that write, verify or export are half of the memory's code, and all of redaction's. They are loaded at
// their first use, so that a process which only reads starts sooner.
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Summariser } from "../../domain/Summariser.ts"
import type { Namespace } from "../sql/Namespace.ts"
import type { Copy } from "../tree/leaves.ts"

const upkeep = Effect.promise(() => import("./upkeep.ts"))

const onDemand =
  <Args extends ReadonlyArray<unknown>, A, E, R>(
    pick: (loaded: Effect.Success<typeof upkeep>) => (...args: Args) => Effect.Effect<A, E, R>,
  ) =>
  (...args: Args): Effect.Effect<A, E, R> =>
    Effect.flatMap(upkeep, (loaded) => pick(loaded)(...args))

export const check = onDemand((loaded) => loaded.check)
export const deleteVectors = onDemand((loaded) => loaded.deleteVectors)
export const eraseNamespace = onDemand((loaded) => loaded.eraseNamespace)
export const forget = onDemand((loaded) => loaded.forget)
export const forgetProject = onDemand((loaded) => loaded.forgetProject)
export const importTombstone = onDemand((loaded) => loaded.importTombstone)
export const redact = onDemand((loaded) => loaded.redact)
export const seal = onDemand((loaded) => loaded.seal)
export const unforget = onDemand((loaded) => loaded.unforget)
export const exportAll = onDemand((loaded) => (db: Namespace) => Effect.succeed(loaded.exportAll(db)))

const loadAppend = onDemand((loaded) => loaded.makeAppend)

/** The append of one open store. It belongs to the store's scope, whichever caller comes first. */
export const makeAppend = Effect.fnUntraced(function* (autoSeal: boolean) {
  const ofStore = yield* Effect.context<Scope.Scope>()
  const made = yield* Effect.cached(Effect.provideContext(loadAppend(autoSeal), ofStore))
  return (db: Namespace, copy: Copy, summariser: Summariser) =>
    Effect.flatMap(made, (append) => append(db, copy, summariser))
})
