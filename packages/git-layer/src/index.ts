export { Agents, type AgentsOptions } from "./agents/Agents.ts"
export { catchGitOp, GitError, GitErrorReason, type GitErrors } from "./GitError.ts"
export { GitRunner, type GitRunnerOptions } from "./GitRunner.ts"
export type { Appended, AppendOptions } from "./agents/record/append.ts"
export type { SetAside } from "./agents/record/setAside.ts"
export type { NewEntry } from "./agents/record/newEntry.ts"
export type { Finding } from "./agents/reports/audit.ts"
export type { Dispatched } from "./agents/life/createAgent.ts"
export type { ForkOptions, StartOptions } from "./agents/life/options.ts"
export { ForkRefused } from "./agents/life/limits.ts"
export type { AgentInfo } from "./agents/reports/list.ts"
export type { Removed } from "./agents/life/remove.ts"
export { type RemoveRefusal, RemoveRefused } from "./agents/life/RemoveRefused.ts"
export { TransferConflict, UnresolvedConflicts, WorkTakenOut } from "./agents/transfer/refusals.ts"
export type { Transferred } from "./agents/transfer/transfer.ts"
export type { TransferOptions } from "./agents/transfer/transferOptions.ts"
export type { Updated } from "./agents/transfer/update.ts"
export type { WorkCommitted } from "./agents/record/commitWork.ts"
export type { Compacted, CompactOptions } from "./agents/record/compact.ts"
export type { Diff } from "./agents/transfer/diff.ts"
export type { LastRun } from "./agents/reports/progress.ts"
export type { AgentStatus } from "./agents/reports/status.ts"
export type { Timeline } from "./agents/record/timeline.ts"
export type { Withheld } from "./agents/record/withheld.ts"
export type { GitCommand, GitOutput } from "./runner/command.ts"
export {
  AgentNotFound,
  AmbiguousName,
  RepositoryFileError,
  RevisionNotFound,
  UncommittedChanges,
  UnsupportedGit,
} from "./repo/errors.ts"
export { InvalidRequest } from "./repo/InvalidRequest.ts"
export { findPlace, findProject } from "./repo/project.ts"
export { previewPrune, pruneInheritedDialog, type PrunePreview } from "./prune.ts"
export { type GitScript, type RecordedGitCall, RecordingGitRunner, type ScriptedAnswer } from "./RecordingGitRunner.ts"
