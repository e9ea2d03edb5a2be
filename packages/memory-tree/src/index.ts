export type { EmbedEvent, EmbedOptions, EmbedReport } from "./domain/embedding.ts"
export { EmbedError } from "./domain/EmbedError.ts"
export { AmbiguousId, CannotResume, NodeNotFound, ProjectNotFound, StoreError } from "./domain/errors.ts"
export { isExcluded } from "./domain/exclusions.ts"
export {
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
export type { CheckReport, ForgetReport, RedactReport, Resumption, SealReport, Stats } from "./domain/reports.ts"
export { Summariser, SummariserError, type SummaryRequest } from "./domain/Summariser.ts"
export { readTimeBound } from "./domain/timeBound.ts"
export { MemoryTree, type MemoryTreeOptions } from "./MemoryTree.ts"
