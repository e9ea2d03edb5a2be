// The errors that several methods of `Agents` share. Each of the others stands beside its one operation.
import * as Data from "effect/Data"

export type Paths = ReadonlyArray<string>

const SHOWN = 10

export const listed = (items: Paths): string =>
  items.slice(0, SHOWN).join(", ") + (items.length > SHOWN ? ` and ${items.length - SHOWN} more` : "")

/** The installed git is older than 2.38. */
export class UnsupportedGit extends Data.TaggedError("UnsupportedGit")<{ readonly found: string }> {
  override get message(): string {
    return `Agents need git 2.38 or later, and this is "${this.found}". Upgrade git.`
  }
}

/** No live agent has that id or name. */
export class AgentNotFound extends Data.TaggedError("AgentNotFound")<{ readonly agent: string }> {
  override get message(): string {
    return `No live agent has the id or name ${JSON.stringify(this.agent)}. List the agents to find one.`
  }
}

/** Several agents have that name, so it takes one of their `ids`. */
export class AmbiguousName extends Data.TaggedError("AmbiguousName")<{ readonly agent: string; readonly ids: Paths }> {
  override get message(): string {
    return `Several agents are named ${JSON.stringify(this.agent)}. Use an id: ${listed(this.ids)}.`
  }
}

/** `from` or `into` names no commit, branch or agent. */
export class RevisionNotFound extends Data.TaggedError("RevisionNotFound")<{
  readonly revision: string
  readonly wanted: "commit" | "branch"
}> {
  override get message(): string {
    const next = this.revision === "HEAD" && this.wanted === "commit" ? "Make a first commit" : "Check the spelling"
    return `${JSON.stringify(this.revision)} names no ${this.wanted} and no agent. ${next}.`
  }
}

/** The arguments cannot be acted on, so nothing was done. */
export class InvalidRequest extends Data.TaggedError("InvalidRequest")<{ readonly message: string }> {}

/** A worktree has changes at `paths` that a write would overwrite. Nothing was changed. */
export class UncommittedChanges extends Data.TaggedError("UncommittedChanges")<{
  readonly worktree: string
  readonly paths: Paths
}> {
  override get message(): string {
    return `Uncommitted changes in ${this.worktree} are in the way: ${listed(this.paths)}. Commit or move them, and try again.`
  }
}

/** A lock, a record of a step in progress, or a worktree's file could not be read or written. */
export class RepositoryFileError extends Data.TaggedError("RepositoryFileError")<{ readonly cause: unknown }> {
  override get message(): string {
    const detail = this.cause instanceof Error ? this.cause.message : String(this.cause)
    return `Cannot use the repository's files: ${detail}. Check its permissions and the free space.`
  }
}
