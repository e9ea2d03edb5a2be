import * as Schema from "effect/Schema"

/** What git knows of a commit. With only its hash, `why` finds only the session that made it. */
export interface CommitFacts {
  readonly commit?: string | undefined
  readonly subject?: string | undefined
  /** In epoch milliseconds. A rebase or an amend keeps it. */
  readonly authorTime?: number | undefined
  /** The paths that it changed, from the top of the repository. */
  readonly files?: ReadonlyArray<string> | undefined
}

/** Where `why` looks, and which part of the commit it is asked about. */
export interface WhyOptions {
  readonly project?: string | undefined
  /** One of the commit's files. The sessions that edited it come first. */
  readonly file?: string | undefined
  /** The text of a line, which helps to choose the passage. */
  readonly line?: string | undefined
}

/** The schema of one result of `why`. */
export const WhySession = Schema.Struct({
  sessionId: Schema.String,
  title: Schema.String,
  /** It made the `commit`, it wrote its `subject`, or its `edits` came just before. */
  basis: Schema.Literals(["commit", "subject", "edits"]),
  /** The same in plain words. */
  evidence: Schema.String,
  /** The prompt that led to the change, numbered from 1, and its start with that of a reply. */
  turn: Schema.Int,
  passage: Schema.String,
})
/** A session behind a commit. */
export type WhySession = typeof WhySession.Type
