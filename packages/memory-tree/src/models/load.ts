import { existsSync } from "node:fs"
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { EmbedError } from "../domain/embedding.ts"
import { ENDPOINT_PREFIX, type LoadedModel, type LoadOptions, type ModelSettings } from "./Model.ts"

export const isAtEndpoint = ({ name }: ModelSettings): boolean => name.startsWith(ENDPOINT_PREFIX)

/** Loads a model by its name, and with it only the code for its kind. */
export const loadByName = Effect.fnUntraced(function* (
  settings: ModelSettings,
  options: LoadOptions,
): Effect.fn.Return<LoadedModel, EmbedError, Scope.Scope> {
  if (isAtEndpoint(settings)) {
    const { loadFromEndpoint } = yield* Effect.promise(() => import("./remote.ts"))
    return yield* loadFromEndpoint(settings)
  }
  const { loadLocal } = yield* Effect.promise(() => import("./local.ts"))
  return yield* loadLocal(settings, options)
})

/** A folder is remembered by its absolute path, so that it is found from anywhere. Any other name stays as it is. */
export const fullName = (name: string): string => (name.startsWith(".") || existsSync(name) ? resolve(name) : name)
