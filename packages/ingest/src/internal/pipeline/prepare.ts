// What a conversation gains and loses between its reader and the Archivist.
import { existsSync } from "node:fs"
import { dirname, isAbsolute, join } from "node:path"
import * as Cache from "effect/Cache"
import * as Effect from "effect/Effect"
import { redactSecrets, type SourceLog } from "forkleaf/archivist"
import type { Conversation, Place, Turn } from "forkleaf/core"
import { findPlace, type GitError } from "forkleaf/git-layer"
import { parseAgentId } from "#core/family/agentId"
import { Ledger } from "../../Ledger.ts"
import type { Found } from "../Input.ts"

type Asking<A> = Effect.Effect<A, GitError<"resolve project">>

/** The top of the worktree that a folder is in, if any. */
const topOf = (folder: string): string | undefined => {
  if (!isAbsolute(folder)) return undefined
  for (let above = folder; ; above = dirname(above)) {
    if (existsSync(join(above, ".git"))) return above
    if (dirname(above) === above) return undefined
  }
}

/** The agent whose worktree a folder is in. A session that began there worked for it. */
const agentAt = (folder = ""): string | undefined =>
  Array.from(folder.matchAll(/[./\\]agents[/\\]([^/\\]+)/g), ([, name = ""]) => name).findLast(
    (name) => parseAgentId(name).length > 0,
  )

/**
 * Gives a function that fills in a conversation's places, project and agent, and asks git once for each directory. If git twice
 * gives no answer it fails, because only git can tell whether the session belongs to an excluded project.
 */
export const makePlaceFinder = Effect.gen(function* () {
  const places = yield* Cache.make({
    lookup: (where: Parameters<typeof findPlace>[0]) => Effect.retry(findPlace(where), { times: 1 }),
    capacity: Infinity,
  })
  const placeAt = (where: Parameters<typeof findPlace>[0]): Asking<Place> => Cache.get(places, where)

  /** A session may pass through hundreds of folders, which lie in a few worktrees. */
  const placePassed = (folder: string): Asking<Place> => {
    const top = topOf(folder)
    return top === undefined
      ? Effect.succeed({ folder })
      : Effect.map(placeAt({ cwd: top }), (at) => ({ ...at, folder }))
  }

  return Effect.fnUntraced(function* ({
    conversation,
    cwd,
    folders = [],
    remote,
  }: Found): Effect.fn.Return<Conversation, GitError<"resolve project">> {
    const { turns, footprint } = conversation
    const isAsked = cwd !== undefined && turns.length > 0
    // What was recorded at the time counts only for a folder that is gone.
    const recorded = isAsked && !existsSync(cwd) && { remote, branch: footprint?.branch }
    const first = isAsked ? [yield* placeAt({ cwd, ...recorded })] : []
    const others = yield* Effect.forEach(folders.slice(first.length), placePassed)
    if (first.length + others.length === 0) return conversation
    const project = conversation.project ?? first[0]?.project
    const parentSessionId = conversation.parentSessionId ?? agentAt(cwd)
    const found = {
      ...(project !== undefined && { project }),
      ...(parentSessionId !== undefined && { parentSessionId }),
    }
    return { ...conversation, ...found, places: [...first, ...others] }
  })
})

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

/**
 * Leaves out those of a fork's copied turns that are stored with an ancestor. A reader keeps them once the parent's file
 * has gone, but by then the memory may hold the parent, and they would be stored twice.
 */
export const withoutStoredCopies = Effect.fnUntraced(function* (found: Found) {
  const { conversation, inheritedTurns = 0 } = found
  if (inheritedTurns === 0) return found
  const stored = new Set(keysOf(yield* turnsFromAndAbove(conversation.parentSessionId)))
  const isStored = keysOf(conversation.turns.slice(0, inheritedTurns)).map((key) => stored.has(key))
  const turns = conversation.turns.filter((_, index) => !isStored[index])
  return { ...found, conversation: { ...conversation, turns } }
})

/** The apps whose readers have changed, and whose files are logs although their records may have no times. */
const untimedLogs: ReadonlySet<string | undefined> = new Set(["aider", "cline", "cursor"])

/** What the memory needs to know of an app's log, to correct what earlier readers made of it. */
export const logOf = ({ conversation, recordTimes = [], dropped, formerSessionId }: Found): SourceLog | undefined => {
  if (dropped === undefined || (recordTimes.length === 0 && !untimedLogs.has(conversation.source))) return undefined
  // Few sessions are ever asked, so the times are not parsed before then.
  let times: ReadonlySet<number> | undefined
  return {
    hasRecordAt: (time) => (times ??= new Set(recordTimes.map((each) => Date.parse(each)))).has(time),
    hasRewinds: dropped.rewound > 0,
    formerSessionId,
  }
}
