import type { ConfigError } from "effect/Config"
import * as Effect from "effect/Effect"
import { findFiles } from "forkleaf/transcripts"
import { fileInput, type Input } from "../Input.ts"

/** An app that keeps conversations: where they are, what has changed there, and how to read them. */
export interface Source {
  /** The folders or files that `sync` looks at. They need not exist. */
  readonly places: Effect.Effect<ReadonlyArray<string>, ConfigError>
  /** The sessions at one place. Each has a stamp, by which `sync` sees that it changed, and a way to be read. */
  readonly sessionsAt: (place: string) => Effect.Effect<ReadonlyArray<Input>>
  /** For a hook: the places, within the folder of a session's file, that hold the sessions of its sub-agents. */
  readonly subAgentPlaces?: (sessionFile: string) => ReadonlyArray<string>
}

const isJsonLines = (path: string): boolean => /\.jsonl(?:\.zst|\.gz)?$/.test(path)

/** The `sessionsAt` of an app that writes one file of JSON Lines for each session. */
export const jsonLinesUnder: Source["sessionsAt"] = (folder) =>
  Effect.map(findFiles(folder, { include: isJsonLines }), (files) =>
    files.map((file) => fileInput(file, { isNamed: false })),
  )
