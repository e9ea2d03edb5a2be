// A fork's file starts with a copy of its parent's turns. A reader leaves them out while the parent's file is there, and
// keeps them once it has gone. By then the memory may hold the parent, and they would be stored twice.
import * as Effect from "effect/Effect"
import { redactSecrets } from "forkleaf/archivist"
import type { Turn } from "forkleaf/core"
import { Ledger } from "../../Ledger.ts"
import type { Found } from "../Input.ts"

/** The same for a turn and its stored self, which may be redacted. */
const keysOf = (turns: ReadonlyArray<Turn>): ReadonlyArray<string> =>
  redactSecrets(turns).turns.map(({ role, content }) => `${role}\n${content}`)

/** The stored turns of a session, its parent, and so on. */
const turnsFromAndAbove = Effect.fnUntraced(function* (sessionId: string | undefined) {
  const ledger = yield* Ledger
  const turnsOf = new Map<string, ReadonlyArray<Turn>>()
  let next = sessionId
  while (next !== undefined && !turnsOf.has(next)) {
    const session = yield* ledger.storedSession(next)
    turnsOf.set(next, session?.turns ?? [])
    next = session?.parentSessionId
  }
  return [...turnsOf.values()].flat()
})

/** Leaves out those of a fork's copied turns that are stored with an ancestor. The others are in no other place. */
export const withoutStoredCopies = Effect.fnUntraced(function* (found: Found) {
  const { conversation, inheritedTurns = 0 } = found
  if (inheritedTurns === 0) return found
  const stored = new Set(keysOf(yield* turnsFromAndAbove(conversation.parentSessionId)))
  const isStored = keysOf(conversation.turns.slice(0, inheritedTurns)).map((key) => stored.has(key))
  const turns = conversation.turns.filter((_, index) => !isStored[index])
  return { ...found, conversation: { ...conversation, turns } }
})
