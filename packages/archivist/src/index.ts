export { ArchivedTurn, entriesToTurns, type NewTurn } from "./episodic/ArchivedTurn.ts"
export {
  type ArchiveOptions,
  type ArchiveOutcome,
  Archivist,
  chunkIdForSession,
  type ConversationOutcome,
} from "./Archivist.ts"
export { EpisodicStore } from "./episodic/EpisodicStore.ts"
export { EpisodicStoreError } from "./episodic/EpisodicStoreError.ts"
export { type RecordedLeaf, RecordingSink, type RecordingSinkOptions } from "./RecordingSink.ts"
export { redactSecrets } from "./redaction/redact.ts"
export {
  type AppendResult,
  type LeafMeta,
  type LeafStatus,
  type SessionDetails,
  SinkError,
  type SourceLog,
  TreeLeafSink,
} from "./TreeLeafSink.ts"
