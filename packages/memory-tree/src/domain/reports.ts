/** The summaries that `seal` made, and those whose text it wrote again. */
export interface SealReport {
  readonly newSummaryIds: ReadonlyArray<string>
  readonly refreshedSummaryIds: ReadonlyArray<string>
}

/** What `forget` removed, and whether its bytes have left the disk. */
export interface ForgetReport {
  /** The sessions whose words were removed. */
  readonly sessionIds: ReadonlyArray<string>
  /** False if their bytes may still be in the database's files. On SQLite, forgetting again finishes the job. */
  readonly erased: boolean
}

/** How much a namespace holds, and what `check` found wrong with it. A sound one has no `problems`. */
export interface CheckReport {
  readonly sessions: number
  readonly summaries: number
  readonly tombstones: number
  readonly problems: ReadonlyArray<string>
}

/** What `redact` changed, and whether the secret's bytes have left the disk. */
export interface RedactReport {
  /** The sessions that had the secret. They stay, with a marker in its place. */
  readonly sessionIds: ReadonlyArray<string>
  /** False if its bytes may still be in the database's files. On SQLite, redacting again finishes the job. */
  readonly erased: boolean
  /** The sessions that still have it in their id, project or source, which cannot change. Only `forget` helps there. */
  readonly namedAfterIt: ReadonlyArray<string>
}

/** Where a memory is, and what one namespace of it holds. */
export interface Stats {
  /** The file's path, or the server's URL without its password. */
  readonly store: string
  /** The size of the whole store, with all its namespaces. */
  readonly bytes: number
  readonly sessions: number
  readonly turns: number
  readonly summaries: number
  /** The largest first. Sessions that have no project, or no source, are counted in an entry without one. */
  readonly projects: ReadonlyArray<{ readonly project?: string | undefined; readonly sessions: number }>
  readonly sources: ReadonlyArray<{ readonly source?: string | undefined; readonly sessions: number }>
  /** The weeks in which any session ended, oldest first. A week is named by its Monday, in local time: `2025-03-31`. */
  readonly weeks: ReadonlyArray<{ readonly week: string; readonly sessions: number }>
}

/** How to reopen a session in its app. */
export interface Resumption {
  /** The folder to run the command in, if the session's footprint tells it. */
  readonly cwd?: string | undefined
  /** A program and its arguments, for `spawn`. They are not quoted. */
  readonly command: ReadonlyArray<string>
}

/** How many sessions pass a filter, by project and by source. */
export type Counts = Pick<Stats, "sessions" | "turns" | "projects" | "sources">
