import type { TransferOptions } from "forkleaf/git-layer"
import type { Resumption } from "forkleaf/memory-tree"

/** The page only reads, and shows commands to copy. Each of these gives one line, quoted for a shell. */
export interface Commands {
  readonly resume: (resumption: Resumption) => string
  readonly forget: (sessionId: string) => string
  readonly sync: string
  readonly archive: string
  /** `at` is the commit that was reviewed. */
  readonly transfer: (agent: string, options: Pick<TransferOptions, "at" | "into" | "settled">) => string
  /** Commits what was edited in the agent's worktree. */
  readonly commit: (agent: string) => string
  readonly logs: (agent: string) => string
  readonly update: (agent: string, from: string | undefined) => string
  readonly retire: (agent: string) => string
}
