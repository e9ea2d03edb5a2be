export { NodeNotFound, StoreError } from "./domain/errors.ts"
export {
  type CheckReport,
  type ForgetReport,
  MemoryTree,
  type MemoryTreeOptions,
  type SealReport,
} from "./MemoryTree.ts"
export { NodeContent, type ReadOptions, SearchHit, type SearchOptions, TreeNode } from "./domain/nodes.ts"
export { Summariser, SummariserError, type SummaryRequest } from "./domain/Summariser.ts"
