import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type * as Stream from "effect/Stream"
import { TreeLeafSink } from "forkleaf/archivist"
import type { Conversation } from "forkleaf/core"
import type { NodeNotFound, StoreError } from "./errors.ts"
import { ChosenNamespace, makeServices } from "./internal/services.ts"
import type { Database } from "./internal/sql/Database.ts"
import { openSqlite } from "./internal/sql/sqlite.ts"
import { IN_MEMORY } from "./internal/sql/sqliteFile.ts"
import type { NodeContent, ReadOptions, SearchHit, SearchOptions, TreeNode } from "./nodes.ts"
import type { SummariserError } from "./Summariser.ts"

export interface MemoryTreeOptions {
  /** The tenant, unless `MemoryTree.inNamespace` picks another. The default is `default`. */
  readonly namespace?: string | undefined
  /** With `false`, archiving never runs the summariser: it reports `sealPending`, and `seal` does the work. */
  readonly autoSeal?: boolean | undefined
}

export interface SealReport {
  readonly newSummaryIds: ReadonlyArray<string>
  readonly refreshedSummaryIds: ReadonlyArray<string>
}

export interface ForgetReport {
  /** The sessions whose words were removed. */
  readonly sessionIds: ReadonlyArray<string>
  /** False if their bytes may still be in the database's files. On SQLite, forgetting again finishes the job. */
  readonly erased: boolean
}

export interface CheckReport {
  readonly sessions: number
  readonly summaries: number
  readonly tombstones: number
  readonly problems: ReadonlyArray<string>
}

/** Archived sessions: one leaf each, searchable, under a tree of summaries for each project. */
export class MemoryTree extends Context.Service<
  MemoryTree,
  {
    /** One hit a session, best first. The query is plain text, never syntax. */
    readonly search: (query: string, options?: SearchOptions) => Effect.Effect<ReadonlyArray<SearchHit>, StoreError>
    /** `id` is a session's, a node's, or any chunk id that was given out. */
    readonly read: (id: string, options?: ReadOptions) => Effect.Effect<NodeContent, NodeNotFound | StoreError>
    /** The nodes without a parent, newest first. */
    readonly frontier: (options?: {
      readonly project?: string | undefined
    }) => Effect.Effect<ReadonlyArray<TreeNode>, StoreError>
    readonly children: (id: string) => Effect.Effect<ReadonlyArray<TreeNode>, NodeNotFound | StoreError>
    /** Refreshes stale summaries, and seals buffers that are full or a week old; with `force`, all of them. */
    readonly seal: (options?: {
      readonly force?: boolean | undefined
    }) => Effect.Effect<SealReport, StoreError | SummariserError>
    /** Removes a session and its sub-agents, and leaves tombstones that keep them from being archived again. */
    readonly forget: (sessionId: string) => Effect.Effect<ForgetReport, StoreError>
    /** Lifts those tombstones. The words come back only if they are archived again. */
    readonly unforget: (sessionId: string) => Effect.Effect<Pick<ForgetReport, "sessionIds">, StoreError>
    /** Removes all that the namespace holds, its tombstones too. */
    readonly eraseNamespace: Effect.Effect<Pick<ForgetReport, "erased">, StoreError>
    readonly check: Effect.Effect<CheckReport, StoreError>
    /** Every session, then every tombstone as a conversation marked `forgotten`. */
    readonly export: Stream.Stream<Conversation, StoreError>
    /** Restores an exported tombstone. False, and nothing changes, if that session is stored here. */
    readonly importTombstone: (
      tombstone: Pick<Conversation, "sessionId" | "parentSessionId">,
    ) => Effect.Effect<boolean, StoreError>
    /** Notes of how far sources have been read, kept here so that they go when the memory does. */
    readonly bookmarks: (prefix: string) => Effect.Effect<ReadonlyMap<string, string>, StoreError>
    readonly setBookmarks: (entries: ReadonlyMap<string, string>) => Effect.Effect<void, StoreError>
  }
>()("forkleaf/memory-tree/MemoryTree") {
  /** A SQLite file, created on first use. Any number of processes may share it, and a read-only one can be read. */
  static readonly layerSqlite = (
    options: MemoryTreeOptions & { readonly path: string },
  ): Layer.Layer<MemoryTree | TreeLeafSink, StoreError> => layerOver(openSqlite(options.path), options)

  /** The real thing with no file, for tests. */
  static readonly layerMemory = (options: MemoryTreeOptions = {}): Layer.Layer<MemoryTree | TreeLeafSink, StoreError> =>
    layerOver(openSqlite(IN_MEMORY), options)

  /** Runs an effect as one tenant: whatever it archives, searches or forgets is in that namespace. */
  static readonly inNamespace =
    (name: string) =>
    <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
      Effect.provideService(effect, ChosenNamespace, { name })
}

export const layerOver = (
  open: Effect.Effect<Database, StoreError, Scope.Scope>,
  options: MemoryTreeOptions,
): Layer.Layer<MemoryTree | TreeLeafSink, StoreError> =>
  Layer.effectContext(
    Effect.gen(function* () {
      const { memory, sink } = yield* makeServices(yield* open, options)
      return Context.make(MemoryTree, memory).pipe(Context.add(TreeLeafSink, sink))
    }),
  )
