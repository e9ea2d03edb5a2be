// A bookmark says which state of an input has been archived, and by which revision of the readers. A stamp is taken
// before its input is read, and saved after its conversations are stored, so neither a write in between nor an
// interruption can lose a turn.
import { hostname } from "node:os"
import * as Effect from "effect/Effect"
import { Ledger } from "../Ledger.ts"
import type { Input } from "./Input.ts"

/**
 * Raise it when a reader comes to give other text for files that it has read before. The next sync then reads everything
 * once more. Release 0.1, the first revision, wrote the bare stamp.
 */
const revision = "r3"

const bookmarkOf = ({ stamp }: Input): string => `${revision} ${stamp ?? ""}`

/** Fetches this host's bookmarks for the inputs whose names start with `within`. */
export const openBookmarks = Effect.fnUntraced(function* (within: string) {
  const ledger = yield* Ledger
  // Hosts that share a memory may have different files under one path. Memories hold these names, so they cannot change.
  const prefix = `sync:${hostname()}:`
  const saved = yield* ledger.bookmarks(prefix + within)
  return {
    hasChanged: (input: Input): boolean =>
      input.stamp === undefined || saved.get(prefix + input.name) !== bookmarkOf(input),
    wasRead: (input: Input): boolean => saved.get(prefix + input.name)?.startsWith(`${revision} `) === true,
    save: (inputs: ReadonlyArray<Input>) =>
      ledger.setBookmarks(new Map(inputs.map((input) => [prefix + input.name, bookmarkOf(input)]))),
  }
})

/** Says which revision last synced on this host. It outlasts `forget --undo`, which deletes the others. */
const lastSync = (): string => `lasting:last sync:${hostname()}`

/** Whether this revision has synced on this host before. */
export const hasCaughtUp = Ledger.use((ledger) =>
  Effect.map(ledger.bookmarks(lastSync()), (saved) => saved.get(lastSync()) === revision),
)

export const markCaughtUp = Ledger.use((ledger) => ledger.setBookmarks(new Map([[lastSync(), revision]])))
