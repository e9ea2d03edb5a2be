export { Agents, type AgentsOptions } from "./agents/Agents.ts"
export { catchGitOp, GitError, type GitErrorReason, type GitErrors } from "./GitError.ts"
export { GitRunner, type GitRunnerOptions } from "./GitRunner.ts"
export type { Appended } from "./agents/record/append.ts"
export type { NewEntry } from "./agents/record/newEntry.ts"
export type { Finding } from "./agents/reports/audit.ts"
export type { Dispatched, ForkOptions, StartOptions } from "./agents/life/createAgent.ts"
export { ForkRefused } from "./agents/life/fork.ts"
export type { AgentInfo } from "./agents/reports/list.ts"
export { type Removed, type RemoveRefusal, RemoveRefused } from "./agents/life/remove.ts"
export { TransferConflict, UnresolvedConflicts, WorkTakenOut } from "./agents/transfer/refusals.ts"
export type { Transferred } from "./agents/transfer/transfer.ts"
export type { TransferOptions } from "./agents/transfer/transferOptions.ts"
export type { Updated } from "./agents/transfer/update.ts"
export type { WorkCommitted } from "./agents/record/commitWork.ts"
export type { Compacted, CompactOptions } from "./agents/record/compact.ts"
export type { Diff } from "./agents/transfer/diff.ts"
export type { AgentStatus } from "./agents/reports/status.ts"
export type { Withheld } from "./agents/record/withheld.ts"
export type { GitCommand, GitOutput } from "./runner/command.ts"
export {
  AgentNotFound,
  AmbiguousName,
  InvalidRequest,
  RepositoryFileError,
  RevisionNotFound,
  UncommittedChanges,
  UnsupportedGit,
} from "./repo/errors.ts"
export { findPlace, findProject, resolveProject } from "./repo/project.ts"
export { previewPrune, pruneInheritedDialog, type PrunePreview } from "./prune.ts"
export { type GitScript, type RecordedGitCall, RecordingGitRunner, type ScriptedAnswer } from "./RecordingGitRunner.ts"
