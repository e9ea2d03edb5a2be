export { ArchivedTurn, entriesToTurns, type NewTurn } from "./ArchivedTurn.ts"
export {
  type ArchiveConversationOptions,
  type ArchiveOptions,
  type ArchiveOutcome,
  Archivist,
  type ConversationOutcome,
} from "./Archivist.ts"
export { chunkIdForSession } from "./chunkId.ts"
export { EpisodicStore } from "./EpisodicStore.ts"
export { EpisodicStoreError } from "./EpisodicStoreError.ts"
export { type RecordedLeaf, RecordingSink, type RecordingSinkOptions } from "./RecordingSink.ts"
export { redactSecrets } from "./redact.ts"
export { estimateTokens } from "./tokens.ts"
export {
  type AppendResult,
  type LeafMeta,
  type LeafStatus,
  type SessionDetails,
  SinkError,
  type SourceLog,
  TreeLeafSink,
} from "./TreeLeafSink.ts"
