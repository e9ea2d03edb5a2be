export { EmbedError, type EmbedEvent, type EmbedOptions, type EmbedReport } from "./domain/embedding.ts"
export {
  AmbiguousId,
  AmbiguousProject,
  CannotResume,
  NodeNotFound,
  ProjectNotFound,
  StoreError,
} from "./domain/errors.ts"
export {
  type BriefOptions,
  type FootprintFilter,
  type ListOptions,
  NodeContent,
  type ReadOptions,
  SearchHit,
  type SearchOptions,
  type SearchResult,
  type SessionFilter,
  SessionNode,
  TreeNode,
} from "./domain/nodes.ts"
export type {
  CheckReport,
  Counts,
  ForgetReport,
  RedactReport,
  Resumption,
  SealReport,
  Stats,
} from "./domain/reports.ts"
export { Summariser, SummariserError, type SummaryRequest } from "./domain/Summariser.ts"
export { readTimeBound } from "./domain/timeBound.ts"
export { type CommitFacts, type WhyOptions, WhySession } from "./domain/why.ts"
export { MemoryTree, type MemoryTreeOptions } from "./MemoryTree.ts"
