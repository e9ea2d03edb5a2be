import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import type { SqlError } from "effect/sql/SqlError"
import * as Stream from "effect/Stream"
import { SinkError, TreeLeafSink } from "forkleaf/archivist"
import type { Conversation, Place } from "forkleaf/core"
import type { EmbedOptions, EmbedReport } from "./domain/embedding.ts"
import type { EmbedError } from "./domain/EmbedError.ts"
import type { AmbiguousId, CannotResume, NodeNotFound, ProjectNotFound, StoreError } from "./domain/errors.ts"
import type {
  ListOptions,
  NodeContent,
  ReadOptions,
  SearchHit,
  SearchOptions,
  SearchResult,
  SessionFilter,
  SessionNode,
  TreeNode,
} from "./domain/nodes.ts"
import type { CheckReport, ForgetReport, RedactReport, Resumption, SealReport, Stats } from "./domain/reports.ts"
import { extractive, Summariser, type SummariserError } from "./domain/Summariser.ts"
import {
  argumentsOf,
  decodeArguments,
  decodeLayerOptions,
  layerOptions,
  revealed,
  withoutNulls,
} from "./internal/input.ts"
import { brief } from "./internal/operations/brief.ts"
import { children, frontier, read } from "./internal/operations/browse.ts"
import { exclude, keepFootprints, unexclude } from "./internal/operations/exclude.ts"
import { list } from "./internal/operations/list.ts"
import { resolveId, resolveProject } from "./internal/operations/names.ts"
import {
  check,
  deleteVectors,
  eraseNamespace,
  exportAll,
  forget,
  forgetProject,
  importTombstone,
  makeAppend,
  redact,
  seal,
  unforget,
} from "./internal/operations/onDemand.ts"
import { projectAt, withCurrentName } from "./internal/operations/projects.ts"
import { resume } from "./internal/operations/resume.ts"
import { search } from "./internal/operations/search.ts"
import { stats, weeks } from "./internal/operations/stats.ts"
import { bookmarksUnder, saveBookmarks } from "./internal/sql/bookmarkRows.ts"
import { type Database, explain, failuresOf } from "./internal/sql/Database.ts"
import { exclusively, type Namespace, namespaceOf, type Query } from "./internal/sql/Namespace.ts"
import { allExclusions } from "./internal/sql/privacyRows.ts"
import { IN_MEMORY } from "./internal/sqlite/file.ts"
import { openSqlite } from "./internal/sqlite/openSqlite.ts"
import { ProvidedModel } from "./models/Model.ts"

/** The options of every Layer that provides a `MemoryTree`. */
export interface MemoryTreeOptions {
  /** The tenant, unless `MemoryTree.inNamespace` picks another. The default is `default`. */
  readonly namespace?: string | undefined
  /** With `false`, archiving never runs the summariser: it reports `sealPending`, and `seal` does the work. */
  readonly autoSeal?: boolean | undefined
}

/** Archived sessions: one leaf each, searchable, under a tree of summaries for each project. */
export class MemoryTree extends Context.Service<
  MemoryTree,
  {
    /** One hit a session, best first. The query is plain text, never syntax. */
    readonly search: (query: string, options?: SearchOptions) => Effect.Effect<ReadonlyArray<SearchHit>, StoreError>
    /** `search`, which also says whether it used meaning, and whether it mended a slip in the query. */
    readonly find: (query: string, options?: SearchOptions) => Effect.Effect<SearchResult, StoreError>
    /** Sessions, newest first: of a project, a time or an app, or those that edited a file or made a commit. */
    readonly list: (options?: ListOptions) => Effect.Effect<ReadonlyArray<SessionNode>, StoreError>
    /** `id` is a session's, a node's, or any chunk id that was given out. */
    readonly read: (id: string, options?: ReadOptions) => Effect.Effect<NodeContent, NodeNotFound | StoreError>
    /** The nodes without a parent, newest first. */
    readonly frontier: (options?: {
      readonly project?: string | undefined
    }) => Effect.Effect<ReadonlyArray<TreeNode>, StoreError>
    /** The nodes directly below a summary, newest first. A leaf has none. */
    readonly children: (id: string) => Effect.Effect<ReadonlyArray<TreeNode>, NodeNotFound | StoreError>
    /** The whole id of the one session or summary whose id starts with `id`. The other methods take only whole ids. */
    readonly resolveId: (id: string) => Effect.Effect<string, AmbiguousId | NodeNotFound | StoreError>
    /** The whole name of the one project that ends in `name`, such as `shop`. The other methods take only whole names. */
    readonly resolveProject: (name: string) => Effect.Effect<string, ProjectNotFound | StoreError>
    /** The project that a place's sessions are stored under. It notes a new origin or folder, if it may write. */
    readonly projectAt: (place: Place & { readonly project: string }) => Effect.Effect<string, StoreError>
    /** The command that reopens a session in its app. For a sub-agent, it reopens the session that it worked for. */
    readonly resume: (id: string) => Effect.Effect<Resumption, CannotResume | NodeNotFound | StoreError>
    /** A few lines on the latest sessions, marked as quoted history, for a model's context. Empty if there are none. */
    readonly brief: (options?: {
      readonly project?: string | undefined
      /** The default is 500. */
      readonly maxTokens?: number | undefined
      /** The ids of agents whose conversations are left out, with those of the apps that ran in their worktrees. */
      readonly withoutAgents?: ReadonlyArray<string> | undefined
    }) => Effect.Effect<string, StoreError>
    /** Where the memory is, its size, and its sessions by project, source and week. */
    readonly stats: Effect.Effect<Stats, StoreError>
    /** The `weeks` of `stats`, for the sessions that pass a filter. */
    readonly weeks: (filter?: SessionFilter) => Effect.Effect<Stats["weeks"], StoreError>
    /** A text that changes with every write, by any process, and is cheap enough to poll. Compare only those of one Layer. */
    readonly revision: Effect.Effect<string, StoreError>
    /** Refreshes stale summaries, and seals buffers that are full or a week old; with `force`, all of them. */
    readonly seal: (options?: {
      readonly force?: boolean | undefined
      /** First gives every session its title anew, and discards every summary, so that all are grouped again. */
      readonly rebuild?: boolean | undefined
    }) => Effect.Effect<SealReport, StoreError | SummariserError>
    /** Gives vectors to the sessions that lack them, newest first. From then on, a search ranks by meaning too. */
    readonly embed: (options?: EmbedOptions) => Effect.Effect<EmbedReport, EmbedError | StoreError>
    /** Deletes the vectors and forgets their model, so that a search ranks by words alone. */
    readonly deleteVectors: Effect.Effect<Pick<ForgetReport, "erased">, StoreError>
    /** Removes a session and its sub-agents, and leaves tombstones that keep them from being archived again. */
    readonly forget: (sessionId: string) => Effect.Effect<ForgetReport, StoreError>
    /** Forgets every session of a project. With `dryRun` it only says which those are. */
    readonly forgetProject: (
      project: string,
      options?: { readonly dryRun?: boolean | undefined },
    ) => Effect.Effect<ForgetReport, StoreError>
    /** Lifts those tombstones. The words come back only if they are archived again. */
    readonly unforget: (sessionId: string) => Effect.Effect<Pick<ForgetReport, "sessionIds">, StoreError>
    /** Puts a marker wherever this text is stored, and in every copy that is archived later. It cannot be undone. */
    readonly redact: (secret: string | Redacted.Redacted) => Effect.Effect<RedactReport, StoreError>
    /** The projects and folders whose sessions are kept out. */
    readonly exclusions: Effect.Effect<ReadonlyArray<string>, StoreError>
    /** Adds a project or an absolute folder to those rules, and gives them all. What is stored stays. */
    readonly exclude: (rule: string) => Effect.Effect<ReadonlyArray<string>, StoreError>
    /** Takes one of the rules back, and gives the rest. */
    readonly unexclude: (rule: string) => Effect.Effect<ReadonlyArray<string>, StoreError>
    /** Says whether footprints are stored from now on, whoever archives. It gives whether that is a change. */
    readonly keepFootprints: (isKept: boolean) => Effect.Effect<boolean, StoreError>
    /** Removes all that the namespace holds, its tombstones too. */
    readonly eraseNamespace: Effect.Effect<Pick<ForgetReport, "erased">, StoreError>
    /** Verifies the tree, the turns, the index and the vectors against each other. It changes nothing. */
    readonly check: Effect.Effect<CheckReport, StoreError>
    /** Every session, tombstone and rule, as conversations that an `Archivist` restores if it is given them in order. */
    readonly export: Stream.Stream<Conversation, StoreError>
    /** Restores an exported tombstone. False, and nothing changes, if that session is stored here. */
    readonly importTombstone: (
      tombstone: Pick<Conversation, "sessionId" | "parentSessionId" | "fingerprint">,
    ) => Effect.Effect<boolean, StoreError>
    /** The notes of how far sources have been read, whose names start with `prefix`. They go when the memory does. */
    readonly bookmarks: (prefix: string) => Effect.Effect<ReadonlyMap<string, string>, StoreError>
    /** Adds these notes, each in place of any that has its name. An undo deletes all but those named `lasting:…`. */
    readonly setBookmarks: (entries: ReadonlyMap<string, string>) => Effect.Effect<void, StoreError>
  }
>()("forkleaf/memory-tree/MemoryTree") {
  /** A SQLite file, created on first use. Any number of processes may share it, and a read-only one can be read. */
  static readonly layerSqlite = (
    options: MemoryTreeOptions & { readonly path: string },
  ): Layer.Layer<MemoryTree | TreeLeafSink, StoreError> =>
    layerOver(decodeLayerOptions("MemoryTree.layerSqlite", SqliteOptions, options), ({ path }) => openSqlite(path))

  /** The real thing with no file, for tests. */
  static readonly layerMemory = (options: MemoryTreeOptions = {}): Layer.Layer<MemoryTree | TreeLeafSink, StoreError> =>
    layerOver(decodeLayerOptions("MemoryTree.layerMemory", MemoryOptions, options), () => openSqlite(IN_MEMORY))

  /** Runs an effect as one tenant: whatever it archives, searches or forgets is in that namespace. */
  static readonly inNamespace =
    (name: string) =>
    <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
      Effect.provideService(effect, ChosenNamespace, { name })
}

const MemoryOptions = Schema.Struct(layerOptions)
const SqliteOptions = Schema.Struct({ ...layerOptions, path: Schema.String })

const ChosenNamespace = Context.Reference<{ readonly name: string } | undefined>(
  "forkleaf/memory-tree/ChosenNamespace",
  {
    defaultValue: () => undefined,
  },
)

/** The Layer of any database: it decodes the options, opens the store, and provides the memory and its sink. */
export const layerOver = <Options extends MemoryTreeOptions>(
  decodeOptions: Effect.Effect<Options, StoreError>,
  open: (options: Options) => Effect.Effect<Database, StoreError, Scope.Scope>,
): Layer.Layer<MemoryTree | TreeLeafSink, StoreError> =>
  Layer.effectContext(
    Effect.gen(function* () {
      const options = yield* decodeOptions
      return yield* makeServices(yield* open(options), options)
    }),
  )

type Method = keyof typeof argumentsOf
type Arguments<M extends Method> = (typeof argumentsOf)[M]["Type"]

const makeServices = Effect.fnUntraced(function* (database: Database, options: MemoryTreeOptions) {
  const decode = <M extends Method>(callee: M, given: unknown): Effect.Effect<Arguments<M>, StoreError> =>
    decodeArguments<Arguments<M>>(argumentsOf[callee], given, {
      callee,
      store: database.location,
      reason: "AccessDenied",
    })

  const callersNamespace = Effect.gen(function* () {
    const chosen = yield* ChosenNamespace
    // A tenant that untyped code failed to look up must not get the default's memory.
    const name = chosen === undefined ? options.namespace : (yield* decode("inNamespace", chosen)).name
    return namespaceOf(database, name ?? "default")
  })

  /** Runs an operation in the caller's namespace, and turns the database's errors into ours. */
  const run = <A, E = never>(
    name: string,
    operation: (db: Namespace) => Effect.Effect<A, E | SqlError>,
  ): Effect.Effect<A, E | StoreError> =>
    Effect.flatMap(callersNamespace, operation).pipe(
      failuresOf(database)<A, never, E | StoreError>,
      Effect.withSpan(`MemoryTree.${name}`),
    )

  /** The same for one that has arguments, which are decoded first. */
  const runWith = <M extends Method, A, E = never>(
    method: M,
    given: unknown,
    operation: (db: Namespace, decoded: Arguments<M>) => Effect.Effect<A, E | SqlError>,
  ): Effect.Effect<A, E | StoreError> =>
    run<A, E | StoreError>(method, (db) => Effect.flatMap(decode(method, given), (decoded) => operation(db, decoded)))

  /** The same for one whose options may name a project, which may have been renamed since. */
  const runInProject = <M extends "list" | "weeks" | "frontier" | "brief", A>(
    method: M,
    options: unknown,
    operation: (db: Namespace, decoded: Arguments<M>) => Query<A>,
  ): Effect.Effect<A, StoreError> =>
    runWith(method, withoutNulls(options), (db, decoded) =>
      Effect.flatMap(withCurrentName(db, decoded), (current) => operation(db, current)),
    )

  // A summariser counts whether it was provided to the Layer or to the call.
  const ofLayer = yield* Summariser
  const summariser = Summariser.useSync((ofCall) => (ofCall === extractive ? ofLayer : ofCall))
  // So does an embedding model.
  const modelOfLayer = yield* ProvidedModel
  const withModel = <A, E>(effect: Effect.Effect<A, E>): Effect.Effect<A, E> =>
    Effect.updateService(effect, ProvidedModel, (ofCall) => ofCall ?? modelOfLayer)
  const append = yield* makeAppend(options.autoSeal ?? true)

  const find: MemoryTree["Service"]["find"] = (query, options) =>
    runWith("search", { query, options: withoutNulls(options) }, (db, { options }) =>
      Effect.flatMap(withCurrentName(db, options), (current) => withModel(search(db, query, current))),
    )

  const memory = MemoryTree.of({
    search: (query, options) => Effect.map(find(query, options), ({ hits }) => hits),
    find,
    list: (options) => runInProject("list", options, list),
    read: (id, options) =>
      runWith("read", { id, options: withoutNulls(options) }, (db, { options }) => read(db, id, options)),
    frontier: (options) => runInProject("frontier", options, (db, { project }) => frontier(db, project)),
    children: (id) => runWith("children", { id }, (db) => children(db, id)),
    resolveId: (id) => runWith("resolveId", { id }, (db) => resolveId(db, id)),
    resolveProject: (name) => runWith("resolveProject", { name }, (db) => resolveProject(db, name)),
    projectAt: (place) => runWith("projectAt", place, projectAt),
    resume: (id) => runWith("resume", { id }, (db) => resume(db, id)),
    brief: (options) => runInProject("brief", options, brief),
    stats: run("stats", stats),
    weeks: (filter) => runInProject("weeks", filter, weeks),
    revision: run<string>("revision", (db) => db.revisionOf(db.mine)),
    seal: (options) =>
      runWith("seal", withoutNulls(options), (db, decoded) =>
        Effect.flatMap(summariser, (by) => seal(db, decoded, by)),
      ),
    embed: (options) =>
      runWith("embed", withoutNulls(options), (db, decoded) =>
        Effect.promise(() => import("./internal/operations/embed.ts")).pipe(
          Effect.flatMap(({ embed }) => withModel(embed(db, decoded))),
        ),
      ),
    deleteVectors: run("deleteVectors", deleteVectors),
    forgetProject: (project, options) =>
      runWith("forgetProject", { project, options: withoutNulls(options) }, (db, { options }) =>
        Effect.flatMap(withCurrentName(db, { project }), (current) =>
          forgetProject(db, current.project, options.dryRun ?? false),
        ),
      ),
    redact: (secret) => runWith("redact", { secret }, (db) => redact(db, revealed(secret))),
    exclusions: run("exclusions", allExclusions),
    exclude: (rule) => runWith("exclude", { rule }, (db) => exclude(db, rule)),
    unexclude: (rule) => runWith("unexclude", { rule }, (db) => unexclude(db, rule)),
    keepFootprints: (isKept) => runWith("keepFootprints", { isKept }, (db) => keepFootprints(db, isKept)),
    forget: (sessionId) => runWith("forget", { sessionId }, (db) => forget(db, sessionId)),
    unforget: (sessionId) => runWith("unforget", { sessionId }, (db) => unforget(db, sessionId)),
    eraseNamespace: run("eraseNamespace", eraseNamespace),
    check: run("check", check),
    export: Stream.mapError(Stream.unwrap(Effect.flatMap(callersNamespace, exportAll)), explain(database)<StoreError>),
    importTombstone: (tombstone) => runWith("importTombstone", withoutNulls(tombstone), importTombstone),
    bookmarks: (prefix) => runWith("bookmarks", { prefix }, (db) => bookmarksUnder(db, prefix)),
    setBookmarks: (entries) =>
      runWith("setBookmarks", entries, (db, pairs) => exclusively(db, () => saveBookmarks(db, new Map(pairs)))),
  })

  const sink = TreeLeafSink.of({
    appendLeaf: (_markdown, meta) =>
      runWith("appendLeaf", withoutNulls(meta), (db, copy) =>
        Effect.flatMap(summariser, (by) => append(db, copy, by)),
      ).pipe(Effect.mapError(toSinkError)),
  })

  return Context.make(MemoryTree, memory).pipe(Context.add(TreeLeafSink, sink))
})

const sinkErrorKinds: Record<StoreError["reason"]["_tag"], SinkError["kind"]> = {
  Full: "Full",
  Unavailable: "Unavailable",
  AccessDenied: "AccessDenied",
  CannotOpen: "Unusable",
  NotAStore: "Unusable",
  NewerFormat: "Unusable",
  Damaged: "Unusable",
}

const toSinkError = (cause: StoreError): SinkError => {
  const kind = cause.isInvalidInput ? "InvalidInput" : sinkErrorKinds[cause.reason._tag]
  return new SinkError({ kind, message: cause.message, cause })
}
