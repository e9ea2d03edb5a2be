import * as Data from "effect/Data"
import type { ForkRefusal } from "forkleaf/core"

type Paths = ReadonlyArray<string>

const SHOWN = 10

const listed = (items: Paths): string =>
  items.slice(0, SHOWN).join(", ") + (items.length > SHOWN ? ` and ${items.length - SHOWN} more` : "")

export class UnsupportedGit extends Data.TaggedError("UnsupportedGit")<{ readonly found: string }> {
  override get message(): string {
    return `Agents need git 2.38 or later, and this is "${this.found}". Upgrade git.`
  }
}

export class AgentNotFound extends Data.TaggedError("AgentNotFound")<{ readonly agent: string }> {
  override get message(): string {
    return `No live agent has the id or name ${JSON.stringify(this.agent)}. List the agents to find one.`
  }
}

export class AmbiguousName extends Data.TaggedError("AmbiguousName")<{ readonly agent: string; readonly ids: Paths }> {
  override get message(): string {
    return `Several agents are named ${JSON.stringify(this.agent)}. Use an id: ${listed(this.ids)}.`
  }
}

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

export class ForkRefused extends Data.TaggedError("ForkRefused")<{
  readonly parent: string
  readonly reason: ForkRefusal
}> {
  override get message(): string {
    const { parent, reason } = this
    switch (reason._tag) {
      case "TooDeep":
        return `A child of ${parent} would pass the depth limit of ${reason.limit}. Fork from an agent nearer the root.`
      case "TooMany":
        return `The root of ${parent} has reached the limit of ${reason.limit} live agents. Retire some of them.`
      case "KeeperOfKeeper":
        return `${parent} keeps its parent's dialog, so it cannot fork another keeper. Fork a worker instead.`
    }
  }
}

export class TransferConflict extends Data.TaggedError("TransferConflict")<{
  readonly agent: string
  readonly into: string
  readonly paths: Paths
  /** Those of `paths` in which the work builds on commits of the project that the target lacks. */
  readonly needsCommits?: Paths
}> {
  override get message(): string {
    const { agent, into, paths, needsCommits } = this
    const what = `The work of ${agent} conflicts with ${into} in ${listed(paths)}. Nothing was changed.`
    const how = "Update the agent from that branch, settle those files (a compactor renames them), and transfer again."
    if (needsCommits === undefined) return `${what} ${how}`
    return `${what} In ${listed(needsCommits)} it builds on commits that are not the agent's and that ${into} lacks: merge those into ${into} first, if they belong there. Otherwise: ${how}`
  }
}

export class UnresolvedConflicts extends Data.TaggedError("UnresolvedConflicts")<{
  readonly agent: string
  readonly paths: Paths
}> {
  override get message(): string {
    return `${this.agent} still has conflict markers in ${listed(this.paths)}. Edit those files, commit them, and transfer again.`
  }
}

export class UncommittedChanges extends Data.TaggedError("UncommittedChanges")<{
  readonly worktree: string
  readonly paths: Paths
}> {
  override get message(): string {
    return `Uncommitted changes in ${this.worktree} are in the way: ${listed(this.paths)}. Commit or move them, and try again.`
  }
}

export type RemoveRefusal =
  | { readonly _tag: "LiveChildren"; readonly ids: Paths }
  | { readonly _tag: "UncommittedWork"; readonly paths: Paths }
  | {
      readonly _tag: "UntransferredWork"
      readonly paths: Paths
      /** Those of `paths` that are repositories inside the worktree, with files or commits that exist nowhere else. */
      readonly repositories?: Paths
    }
  /** The folder is the repository itself, or `git worktree lock` protects it. Force does not help with either. */
  | {
      readonly _tag: "ProtectedWorktree"
      readonly worktree: string
      /** Set if the cause is instead that the worktree is on another branch, or on none. Force then leaves it whole. */
      readonly hasLeftBranch?: boolean
    }

export class RemoveRefused extends Data.TaggedError("RemoveRefused")<{
  readonly agent: string
  readonly reason: RemoveRefusal
}> {
  override get message(): string {
    const { agent, reason } = this
    switch (reason._tag) {
      case "LiveChildren":
        return `${agent} has live children: ${listed(reason.ids)}. Retire them first, or use force.`
      case "UncommittedWork":
        return `${agent} has uncommitted work: ${listed(reason.paths)}. Commit and transfer it, or use force to discard it.`
      case "UntransferredWork":
        if (reason.repositories !== undefined) {
          return `The worktree of ${agent} holds repositories with uncommitted files, unpushed commits or stashes: ${listed(reason.repositories)}. Push that work or move them elsewhere, or use force to discard it.`
        }
        return `${agent} has untransferred work: ${listed(reason.paths)}. Transfer it (move any file out of messages/ first), or use force.`
      case "ProtectedWorktree":
        if (reason.hasLeftBranch) {
          return `The worktree ${reason.worktree} has left the agent's branch, so it may hold work that no transfer has seen. Run "git switch agents/${agent}" there and merge that work, or use force, which leaves the worktree as it is.`
        }
        return `${agent} is checked out in ${reason.worktree}, which is the main worktree or is locked. Switch it to another branch, or unlock it.`
    }
  }
}

/** A lock, a record of a step in progress, or a worktree's file could not be read or written. */
export class RepositoryFileError extends Data.TaggedError("RepositoryFileError")<{ readonly cause: unknown }> {
  override get message(): string {
    const detail = this.cause instanceof Error ? this.cause.message : String(this.cause)
    return `Cannot use the repository's files: ${detail}. Check its permissions and the free space.`
  }
}
