import { resolve, sep } from "node:path"
import * as Effect from "effect/Effect"
import which from "which"
import { UsageError } from "../failure.ts"
import { Namespace, Store } from "../globals.ts"
import { isServerUrl, storeLocation } from "../store.ts"
import type { Launch } from "./apps.ts"

/** The bare name outlasts a change of Node's version. But what only npx has put on the PATH is not on the apps'. */
const ownWords = (): ReadonlyArray<string> => {
  const found = which.sync("forkleaf", { all: true, nothrow: true }) ?? []
  const isInstalled = found.some((path) => !path.split(sep).includes("node_modules"))
  return isInstalled ? ["forkleaf"] : [process.execPath, process.argv[1] ?? ""]
}

const storeFlag = Effect.gen(function* () {
  if (!(yield* Store)) return []
  const location = yield* storeLocation
  if (!isServerUrl(location)) return ["--store", resolve(location)]
  return yield* new UsageError({
    message: "A connection string may hold a password, so setup writes none into settings. Set FORKLEAF_STORE instead.",
  })
})

/** How the apps are to run forkleaf, so that they reach the memory that the global flags name. */
export const launchFromFlags = Effect.gen(function* () {
  const namespace = yield* Namespace
  const flags = [...(yield* storeFlag), ...(namespace === "default" ? [] : [`--namespace=${namespace}`])]
  const words = ownWords()
  const launch: Launch = (command) => [...words, command, ...flags]
  return launch
})
