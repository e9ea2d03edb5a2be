import type { Conversation } from "forkleaf/core"

/** How many things of each kind a reader left out. */
export interface Dropped {
  readonly toolCalls: number
  readonly toolResults: number
  readonly reasoning: number
  /** Text that an app wrote, under whatever role. */
  readonly injected: number
  readonly attachments: number
  /** Turns that were rewound, rolled back or regenerated. */
  readonly rewound: number
  /** Bookkeeping, copies, and kinds that no reader knows. */
  readonly other: number
}

/** A conversation as it was read, and what else its file says. It has no turns if there was no dialog. */
export interface Transcript {
  readonly conversation: Conversation
  /** The working directory, which `findProject` in `forkleaf/git-layer` turns into a project. */
  readonly cwd?: string | undefined
  /** Every working directory that the session's records name, `cwd` first. For Cursor, it may be only a slug. */
  readonly folders?: ReadonlyArray<string> | undefined
  /** The git remote that the file recorded. It may hold credentials. */
  readonly remote?: string | undefined
  /** The first and last time of any record in an agent's log, kept or not, in milliseconds since 1970. */
  readonly period?: { readonly from: number; readonly to: number } | undefined
  /** The times of the records in an agent's log, kept or not, as `toISOString` spells them. */
  readonly recordTimes?: ReadonlyArray<string> | undefined
  /** How many of a fork's first turns are copies of its parent's. They are kept only if the parent was not found. */
  readonly inheritedTurns?: number | undefined
  /** The id under which release 0.1 stored these turns, if it was another one. */
  readonly formerSessionId?: string | undefined
  readonly dropped: Dropped
}

/** A session that `findSessions` found in a database. */
export interface FoundSession {
  readonly sessionId: string
  /** Changes when the session does. */
  readonly stamp: string
}
