import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { Commands } from "forkleaf/viewer"
import { setting } from "#ingest/internal/home"
import { type Globals, Namespace, Store } from "../globals.ts"
import { resumeLine, shellWord } from "../memory/render.ts"
import { isServerUrl, storeLocation } from "../store.ts"

const flag = (name: string, value: string | undefined): ReadonlyArray<string> =>
  value === undefined ? [] : [`--${name}`, shellWord(value)]

/** A URL may hold a password, so it is left to the variable that has it, or to the user to fill in. */
const storeFlag = Effect.gen(function* () {
  const location = yield* storeLocation
  if (isServerUrl(location)) return flag("store", (yield* Store) ? "URL" : undefined)
  // Any text will do for this setting, so reading it cannot fail.
  const isDefault = !(yield* Store) && (yield* Effect.orDie(setting("FORKLEAF_STORE"))) === undefined
  return flag("store", isDefault ? undefined : resolve(location))
})

const line = (name: string, id: string, flags: ReadonlyArray<string>): string => {
  const words = id.startsWith("-") ? [...flags, "--", shellWord(id)] : [shellWord(id), ...flags]
  return ["forkleaf", name, ...words].join(" ")
}

/** The commands that the page shows. They name their store and repository, as they may be pasted in any folder. */
export const commandsFor = (repo: string | undefined): Effect.Effect<Commands, never, Globals> =>
  Effect.gen(function* () {
    const namespace = yield* Namespace
    const inMemory = [...(yield* storeFlag), ...flag("namespace", namespace === "default" ? undefined : namespace)]
    const inRepo = flag("repo", repo)
    return {
      resume: resumeLine,
      forget: (sessionId) => line("forget", sessionId, inMemory),
      sync: ["forkleaf sync", ...inMemory].join(" "),
      archive: ["forkleaf archive FILE", ...inMemory].join(" "),
      transfer: (agent, { at, into, settled = [] }) => {
        const asSettled = settled.map((path) => `--settled=${shellWord(path)}`)
        return line("transfer", agent, [...flag("at", at), ...flag("into", into), ...asSettled, ...inRepo])
      },
      commit: (agent) => `echo 'The conflicts are settled.' | ${line("append", agent, ["--all", ...inRepo])}`,
      logs: (agent) => line("logs", agent, inRepo),
      update: (agent, from) => line("update", agent, [...flag("from", from), ...inRepo]),
      retire: (agent) => line("retire", agent, [...inRepo, ...inMemory]),
    }
  })
