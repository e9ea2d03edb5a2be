import { existsSync } from "node:fs"
import * as Effect from "effect/Effect"
import { UsageError } from "../failure.ts"
import { type App, apps } from "./apps.ts"
import { isOnPath } from "./changes.ts"

export const appNames = apps.map(({ name }) => name).join(", ")

/** The apps of these names, which may be those of their programs. With no name, all. */
export const appsNamed = Effect.fnUntraced(function* (names: ReadonlyArray<string>) {
  const isNamed = (app: App, name: string): boolean => [app.name, app.program].includes(name.toLowerCase())
  const unknown = names.find((name) => !apps.some((app) => isNamed(app, name)))
  if (unknown !== undefined)
    return yield* new UsageError({ message: `setup knows no app "${unknown}". It knows ${appNames}.` })
  return apps.filter((app) => names.length === 0 || names.some((name) => isNamed(app, name)))
})

/** The apps of these names or, with no name, those whose program or folder is on this machine. */
export const appsWanted = Effect.fnUntraced(function* (names: ReadonlyArray<string>) {
  const isFound = (app: App) => Effect.map(app.folder, (folder) => existsSync(folder) || isOnPath(app))
  const named = yield* appsNamed(names)
  return names.length > 0 ? named : yield* Effect.filter(named, isFound)
})
