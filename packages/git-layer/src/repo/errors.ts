// The errors that several methods of `Agents` share. Each of the others stands beside its one operation.
import * as Schema from "effect/Schema"

export const Paths = Schema.Array(Schema.String)
export type Paths = typeof Paths.Type

const SHOWN = 10

export const listed = (items: Paths): string =>
  items.slice(0, SHOWN).join(", ") + (items.length > SHOWN ? ` and ${items.length - SHOWN} more` : "")

/** The installed git is older than 2.38. */
export class UnsupportedGit extends Schema.TaggedError<UnsupportedGit>()("UnsupportedGit", { found: Schema.String }) {
  override get message(): string {
    return `Agents need git 2.38 or later, and this is "${this.found}". Upgrade git.`
  }
}

/** No live agent has that id or name. */
export class AgentNotFound extends Schema.TaggedError<AgentNotFound>()("AgentNotFound", { agent: Schema.String }) {
  override get message(): string {
    return `No live agent has the id or name ${JSON.stringify(this.agent)}. List the agents to find one.`
  }
}

/** Several agents have that name, so it takes one of their `ids`. */
export class AmbiguousName extends Schema.TaggedError<AmbiguousName>()("AmbiguousName", {
  agent: Schema.String,
  ids: Paths,
}) {
  override get message(): string {
    return `Several agents are named ${JSON.stringify(this.agent)}. Use an id: ${listed(this.ids)}.`
  }
}

/** `from`, `into`, `at` or `since` names no commit, branch or agent. */
export class RevisionNotFound extends Schema.TaggedError<RevisionNotFound>()("RevisionNotFound", {
  revision: Schema.String,
  wanted: Schema.Literals(["commit", "branch"]),
}) {
  override get message(): string {
    const next = this.revision === "HEAD" && this.wanted === "commit" ? "Make a first commit" : "Check the spelling"
    return `${JSON.stringify(this.revision)} names no ${this.wanted} and no agent. ${next}.`
  }
}

/** A worktree has changes at `paths` that a write would overwrite. Nothing was changed. */
export class UncommittedChanges extends Schema.TaggedError<UncommittedChanges>()("UncommittedChanges", {
  worktree: Schema.String,
  paths: Paths,
}) {
  override get message(): string {
    return `Uncommitted changes in ${this.worktree} are in the way: ${listed(this.paths)}. Commit or move them, and try again.`
  }
}

/** A lock, a record of a step in progress, or a worktree's file could not be read or written. */
export class RepositoryFileError extends Schema.TaggedError<RepositoryFileError>()("RepositoryFileError", {
  cause: Schema.Defect(),
}) {
  override get message(): string {
    const detail = this.cause instanceof Error ? this.cause.message : String(this.cause)
    return `Cannot use the repository's files: ${detail}. Check its permissions and the free space.`
  }
}
