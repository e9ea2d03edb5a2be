import type * as Effect from "effect/Effect"
import type { Agents } from "forkleaf/git-layer"
import type { MemoryTree, WhySession } from "forkleaf/memory-tree"

export interface Failure {
  readonly _tag: string
  readonly message: string
}

/** What the page shows beside the memory and the agents. The command has these, so the viewer need not depend on them. */
export interface Extras {
  /** What the agent's last program printed. */
  readonly readLog: (agent: string) => Effect.Effect<{ readonly text: string }, Failure, Agents>
  /** `null`, if there is no such commit. */
  readonly why: (hash: string) => Effect.Effect<
    {
      readonly commit: string | null
      readonly subject: string | null
      readonly sessions: ReadonlyArray<WhySession>
    } | null,
    Failure,
    MemoryTree
  >
}
