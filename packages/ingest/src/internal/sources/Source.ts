import type { ConfigError } from "effect/Config"
import type * as Effect from "effect/Effect"
import type { Input } from "../Input.ts"

/** An app that keeps conversations: where they are, what has changed there, and how to read them. */
export interface Source {
  /** The folders or files that `sync` looks at, on this system. They need not exist. */
  readonly places: Effect.Effect<ReadonlyArray<string>, ConfigError>
  /** The sessions at one place. Each has a stamp, by which `sync` sees that it changed, and a way to be read. */
  readonly sessionsAt: (place: string) => Effect.Effect<ReadonlyArray<Input>>
  /** For a hook: the files of a session's sub-agents. It is asked about other apps' files too, and then finds none. */
  readonly subAgentsOf?: (sessionFile: string) => Effect.Effect<ReadonlyArray<Input>>
  /** For a hook that names a file that does not exist: the other paths at which this app may have it. */
  readonly otherPathsOf?: (sessionFile: string) => ReadonlyArray<string>
}
