import * as Schema from "effect/Schema"
import { listed, Paths } from "../../repo/errors.ts"

const RemoveRefusal = Schema.Union([
  Schema.TaggedStruct("LiveChildren", { ids: Paths }),
  Schema.TaggedStruct("UncommittedWork", { paths: Paths }),
  Schema.TaggedStruct("UntransferredWork", { paths: Paths }),
  /** Repositories inside the worktree have files or commits that exist nowhere else. */
  Schema.TaggedStruct("InnerRepositories", { paths: Paths }),
  /** The worktree is on another branch, or on none. Force leaves it whole. */
  Schema.TaggedStruct("LeftBranch", { worktree: Schema.String }),
  /** The folder is the repository itself, or `git worktree lock` protects it. Force does not help. */
  Schema.TaggedStruct("ProtectedWorktree", { worktree: Schema.String }),
])
/** What removing an agent would lose or disturb. */
export type RemoveRefusal = typeof RemoveRefusal.Type

/** The agent was left as it is, for that `reason`. */
export class RemoveRefused extends Schema.TaggedError<RemoveRefused>()("RemoveRefused", {
  agent: Schema.String,
  reason: RemoveRefusal,
}) {
  override get message(): string {
    const { agent, reason } = this
    switch (reason._tag) {
      case "LiveChildren":
        return `${agent} has live children: ${listed(reason.ids)}. Retire them first, or use force.`
      case "UncommittedWork":
        return `${agent} has uncommitted work: ${listed(reason.paths)}. Commit and transfer it, or use force.`
      case "UntransferredWork":
        return `${agent} has untransferred work: ${listed(reason.paths)}. Transfer it, or use force.`
      case "InnerRepositories":
        return `The worktree of ${agent} holds repositories with uncommitted files, unpushed commits or stashes: ${listed(reason.paths)}. Push that work or move them elsewhere, or use force to discard it.`
      case "LeftBranch":
        return `The worktree ${reason.worktree} has left the agent's branch, so it may hold work that no transfer has seen. Run "git switch agents/${agent}" there and merge that work, or use force, which leaves the worktree as it is.`
      case "ProtectedWorktree":
        return `${agent} is checked out in ${reason.worktree}, which is the main worktree or is locked. Switch it to another branch, or unlock it.`
    }
  }
}
