// A bookmark says which state of an input has been archived, and by which revision of the readers. A stamp is taken
// before its input is read, and saved after its conversations are stored, so neither a write in between nor an
// interruption can lose a turn.
import { hostname } from "node:os"
import * as Effect from "effect/Effect"
import { Ledger } from "../../Ledger.ts"
import type { Input } from "../Input.ts"

/**
 * Raise it when a reader comes to give other text for files that it has read before. The next sync then reads everything
 * once more. Release 0.1, the first revision, wrote the bare stamp.
 */
const revision = "r2"

/** The bookmark, beside those of the inputs, that says which revision last finished a whole sync. */
const lastSync = "last sync"

/** What the bookmarks say of an input. An `outdated` one was read by earlier readers, and may have changed too. */
type Standing = "unchanged" | "changed" | "outdated" | "unknown"

const bookmarkOf = ({ stamp }: Input): string => `${revision} ${stamp ?? ""}`

const standingBy = (bookmark: string | undefined, input: Input): Standing => {
  if (bookmark === undefined) return "unknown"
  if (!bookmark.startsWith(`${revision} `)) return "outdated"
  return input.stamp !== undefined && bookmark === bookmarkOf(input) ? "unchanged" : "changed"
}

/** Fetches this host's bookmarks for the inputs whose names start with `within`. */
export const openBookmarks = Effect.fnUntraced(function* (within: string) {
  const ledger = yield* Ledger
  // Hosts that share a memory may have different files under one path. Memories hold these names, so they cannot change.
  const prefix = `sync:${hostname()}:`
  const saved = yield* ledger.bookmarks(prefix + within)
  return {
    standingOf: (input: Input): Standing => standingBy(saved.get(prefix + input.name), input),
    save: (inputs: ReadonlyArray<Input>) =>
      ledger.setBookmarks(new Map(inputs.map((input) => [prefix + input.name, bookmarkOf(input)]))),
    /** Whether these readers have been through all of this host's files. It is known only if `within` is empty. */
    hasSyncedAll: saved.get(prefix + lastSync) === revision,
    markSyncedAll: Effect.suspend(() => ledger.setBookmarks(new Map([[prefix + lastSync, revision]]))),
  }
})

export type Bookmarks = Effect.Success<ReturnType<typeof openBookmarks>>
