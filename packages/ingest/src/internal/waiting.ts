import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import { readFile } from "forkleaf/transcripts"
import { Ledger } from "../Ledger.ts"
import { openBookmarks } from "./bookmarks.ts"
import type { Found, Input } from "./Input.ts"
import { connectable } from "./sources/apps.ts"
import { changedPartsOf } from "./sync.ts"

const isStored = Effect.fnUntraced(function* (read: Result.Result<Found, unknown>) {
  if (Result.isFailure(read)) return false
  const { sessionId, turns } = read.success.conversation
  const stored = yield* Ledger.use((ledger) => ledger.storedSession(sessionId))
  return (stored?.turns.length ?? 0) >= turns.length
})

/** Apps write a last record or two after their hook has run, so a file may have changed and hold nothing new. */
const hasNewTurns = (input: Input) =>
  input.read({ readFile, onWarning: () => Effect.void }).pipe(
    Stream.mapEffect(isStored),
    Stream.runCollect,
    Effect.map((stored) => stored.includes(false)),
  )

/** How many of an app's sessions wait for `sync`: those that it has never read, and those that have gained turns. */
export const countWaiting = Effect.fnUntraced(function* (app: string) {
  const source = connectable[app]
  if (source === undefined) return 0
  const { hasChanged, wasRead } = yield* openBookmarks("")
  const files = [...new Set(yield* source.places)].flatMap(source.sessionsAt).filter(hasChanged)
  const sessions = (yield* Effect.forEach(files, (file) => changedPartsOf(file, hasChanged))).flat()
  return (yield* Effect.filter(sessions, (one) => (wasRead(one) ? hasNewTurns(one) : Effect.succeed(true)))).length
})
