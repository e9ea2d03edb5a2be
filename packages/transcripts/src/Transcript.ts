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
  /** The git remote that the file recorded. It may hold credentials. */
  readonly remote?: string | undefined
  readonly dropped: Dropped
}
