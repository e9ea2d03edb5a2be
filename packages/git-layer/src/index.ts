export { Agents, type AgentsOptions } from "./Agents.ts"
export { catchGitOp, GitError, type GitErrorReason, type GitErrors } from "./GitError.ts"
export { GitRunner, type GitRunnerOptions } from "./GitRunner.ts"
export type { Appended } from "./internal/agents/append.ts"
export type { NewEntry } from "./internal/agents/newEntry.ts"
export type { Finding } from "./internal/agents/audit.ts"
export type { Dispatched, ForkOptions, StartOptions } from "./internal/agents/birth.ts"
export { ForkRefused } from "./internal/agents/dispatch.ts"
export type { AgentInfo } from "./internal/agents/list.ts"
export { type Removed, type RemoveRefusal, RemoveRefused } from "./internal/agents/remove.ts"
export { TransferConflict, UnresolvedConflicts, WorkTakenOut } from "./internal/agents/refusals.ts"
export type { Transferred } from "./internal/agents/transfer.ts"
export type { TransferOptions } from "./internal/agents/transferOptions.ts"
export type { Updated } from "./internal/agents/update.ts"
export type { WorkCommitted } from "./internal/agents/commitWork.ts"
export type { Compacted, CompactOptions } from "./internal/agents/compact.ts"
export type { Diff } from "./internal/agents/diff.ts"
export type { AgentStatus } from "./internal/agents/status.ts"
export type { Withheld } from "./internal/agents/withheld.ts"
export type { GitCommand, GitOutput } from "./runner/command.ts"
export {
  AgentNotFound,
  AmbiguousName,
  InvalidRequest,
  RepositoryFileError,
  RevisionNotFound,
  UncommittedChanges,
  UnsupportedGit,
} from "./internal/errors.ts"
export { findPlace, findProject, resolveProject } from "./project.ts"
export { previewPrune, pruneInheritedDialog, type PrunePreview } from "./prune.ts"
export { type GitScript, type RecordedGitCall, RecordingGitRunner, type ScriptedAnswer } from "./RecordingGitRunner.ts"
