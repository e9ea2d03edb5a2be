import type { Resumption } from "forkleaf/memory-tree"

/** The page only reads, and shows commands to copy. Each of these gives one line, quoted for a shell. */
export interface Commands {
  readonly resume: (resumption: Resumption) => string
  readonly forget: (sessionId: string) => string
  /** `at` is the commit that was reviewed. */
  readonly transfer: (agent: string, at: string, into: string | undefined) => string
  readonly update: (agent: string, from: string | undefined) => string
  readonly retire: (agent: string) => string
}
