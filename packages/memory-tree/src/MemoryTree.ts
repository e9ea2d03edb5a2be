import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import * as Scope from "effect/Scope"
import type { SqlError } from "effect/sql/SqlError"
import * as Stream from "effect/Stream"
import { SinkError, TreeLeafSink } from "forkleaf/archivist"
import type { Conversation, Place } from "forkleaf/core"
import { decodeLeaf } from "#archivist/TreeLeafSink"
import { Options, optionalSwitch, optionalText } from "#core/input/decode"
import type { EmbedError, EmbedOptions, EmbedReport } from "./domain/embedding.ts"
import {
  type AmbiguousId,
  type AmbiguousProject,
  type CannotResume,
  decodeArguments,
  type NodeNotFound,
  type ProjectNotFound,
  StoreError,
} from "./domain/errors.ts"
import type {
  BriefOptions,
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
import type {
  CheckReport,
  Counts,
  ForgetReport,
  RedactReport,
  Resumption,
  SealReport,
  Stats,
} from "./domain/reports.ts"
import { extractive, Summariser, type SummariserError } from "./domain/Summariser.ts"
import type { CommitFacts, WhyOptions, WhySession } from "./domain/why.ts"
import { brief, BriefInput } from "./internal/operations/brief.ts"
import { children, frontier, FrontierInput, read, ReadInput } from "./internal/operations/browse.ts"
import { list, ListInput } from "./internal/operations/list.ts"
import { resolveId, resolveProject } from "./internal/operations/names.ts"
import { PlaceInput, projectAt, withCurrentName } from "./internal/operations/projects.ts"
import { resume } from "./internal/operations/resume.ts"
import { search, SearchInput } from "./internal/operations/search.ts"
import { count, CountInput, stats, weeks, WeeksInput } from "./internal/operations/stats.ts"
import { why, WhyInput } from "./internal/operations/why.ts"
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
    /** `search`, which also says whether it used meaning, and whether it corrected a typo in the query. */
    readonly find: (query: string, options?: SearchOptions) => Effect.Effect<SearchResult, StoreError>
    /** Sessions, newest first: of a project, a time or an app, or those that edited a file or made a commit. */
    readonly list: (options?: ListOptions) => Effect.Effect<ReadonlyArray<SessionNode>, StoreError>
    /** The sessions behind a commit, best first, each with its evidence. With no good evidence there are none. */
    readonly why: (commit: CommitFacts, options?: WhyOptions) => Effect.Effect<ReadonlyArray<WhySession>, StoreError>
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
    readonly resolveProject: (name: string) => Effect.Effect<string, AmbiguousProject | ProjectNotFound | StoreError>
    /** The project that a place's sessions are stored under. It notes a new origin or folder, if it may write. */
    readonly projectAt: (place: Place & { readonly project: string }) => Effect.Effect<string, StoreError>
    /** The command that reopens a session in its app. For a sub-agent, it reopens the session that it worked for. */
    readonly resume: (id: string) => Effect.Effect<Resumption, CannotResume | NodeNotFound | StoreError>
    /** A few lines on the latest sessions, marked as quoted history, for a model's context. Empty if there are none. */
    readonly brief: (options?: BriefOptions) => Effect.Effect<string, StoreError>
    /** Where the memory is, its size, and its sessions by project, source and week. */
    readonly stats: Effect.Effect<Stats, StoreError>
    /** The counts of `stats`, for the sessions that pass a filter. */
    readonly count: (filter?: SessionFilter) => Effect.Effect<Counts, StoreError>
    /** Its `weeks`, for those sessions. `timeZone` is a name such as `Asia/Tokyo`, and by default this machine's. */
    readonly weeks: (
      filter?: SessionFilter & { readonly timeZone?: string | undefined },
    ) => Effect.Effect<Stats["weeks"], StoreError>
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
    layerOver(decodeArguments("MemoryTree.layerSqlite", SqliteOptions, options), ({ path }) => openSqlite(path))

  /** The real thing with no file, for tests. */
  static readonly layerMemory = (options: MemoryTreeOptions = {}): Layer.Layer<MemoryTree | TreeLeafSink, StoreError> =>
    layerOver(decodeArguments("MemoryTree.layerMemory", MemoryOptions, options), () => openSqlite(IN_MEMORY))

  /** Runs an effect as one tenant: whatever it archives, searches or forgets is in that namespace. */
  static readonly inNamespace =
    (name: string) =>
    <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
      Effect.provideService(effect, ChosenNamespace, { name })
}

/** The fields of `MemoryTreeOptions`. */
export const layerOptions = { namespace: optionalText, autoSeal: optionalSwitch }

const MemoryOptions = Options(layerOptions)
const SqliteOptions = Options({ ...layerOptions, path: Schema.String })

const ChosenNamespace = Context.Reference<{ readonly name: string } | undefined>(
  "forkleaf/memory-tree/ChosenNamespace",
  {
    defaultValue: () => undefined,
  },
)

/** The Layer of any database: it decodes the options, opens the store, and provides the memory and its sink. */
export const layerOver = <Given extends MemoryTreeOptions>(
  decodeOptions: Effect.Effect<Given, StoreError>,
  open: (options: Given) => Effect.Effect<Database, StoreError, Scope.Scope>,
): Layer.Layer<MemoryTree | TreeLeafSink, StoreError> =>
  Layer.effectContext(
    Effect.gen(function* () {
      const options = yield* decodeOptions
      return yield* makeServices(yield* open(options), options)
    }),
  )

const upkeep = Effect.promise(() => import("./internal/operations/upkeep.ts"))
const embedding = Effect.promise(() => import("./internal/operations/embed.ts"))

const makeServices = Effect.fnUntraced(function* (database: Database, options: MemoryTreeOptions) {
  const scope = yield* Effect.scope

  const callersNamespace = Effect.gen(function* () {
    if (scope.state._tag === "Closed")
      return yield* new StoreError({ store: database.location, reason: { _tag: "Closed" } })
    const chosen = yield* ChosenNamespace
    // A tenant that untyped code failed to look up must not get the default's memory.
    const name =
      chosen === undefined ? options.namespace : yield* decodeArguments("inNamespace", Schema.String, chosen.name)
    return namespaceOf(database, name ?? "default")
  })

  /** Runs an operation in the caller's namespace, and turns the database's errors into ours. */
  const run = <A, E = never>(
    method: string,
    operation: (db: Namespace) => Effect.Effect<A, E | SqlError>,
  ): Effect.Effect<A, E | StoreError> =>
    Effect.flatMap(callersNamespace, operation).pipe(
      failuresOf(database)<A, never, E | StoreError>,
      Effect.withSpan(`MemoryTree.${method}`),
    )

  /** The same for one that has arguments, which are decoded first. */
  const call = <Input, A, E = never>(
    method: string,
    schema: Schema.Decoder<Input>,
    given: unknown,
    operation: (db: Namespace, input: Input) => Effect.Effect<A, E | SqlError>,
  ): Effect.Effect<A, E | StoreError> =>
    Effect.flatMap(decodeArguments(method, schema, given), (input) => run<A, E>(method, (db) => operation(db, input)))

  /** Gives an operation the present name of the project that its options name, which may have been renamed since. */
  const inProject =
    <Input extends { readonly project?: string | undefined }, A>(
      operation: (db: Namespace, input: Input) => Query<A>,
    ) =>
    (db: Namespace, input: Input): Query<A> =>
      Effect.flatMap(withCurrentName(db, input), (current) => operation(db, current))

  // A summariser counts whether it was provided to the Layer or to the call.
  const ofLayer = yield* Summariser
  const summariser = Summariser.useSync((ofCall) => (ofCall === extractive ? ofLayer : ofCall))
  // So does an embedding model.
  const modelOfLayer = yield* ProvidedModel
  const withModel = <A, E>(effect: Effect.Effect<A, E>): Effect.Effect<A, E> =>
    Effect.updateService(effect, ProvidedModel, (ofCall) => ofCall ?? modelOfLayer)

  const find: MemoryTree["Service"]["find"] = (query, options) =>
    call("search", SearchInput, { query, options }, (db, { options }) =>
      Effect.flatMap(withCurrentName(db, options), (current) => withModel(search(db, query, current))),
    )

  const memory = MemoryTree.of({
    search: (query, options) => Effect.map(find(query, options), ({ hits }) => hits),
    find,
    list: (options) => call("list", ListInput, options, inProject(list)),
    why: (facts, options) =>
      call("why", WhyInput, { facts, options }, (db, input) =>
        Effect.flatMap(withCurrentName(db, input.options), (current) => why(db, input.facts, current)),
      ),
    read: (id, options) => call("read", ReadInput, { id, options }, (db, { options }) => read(db, id, options)),
    frontier: (options) => call("frontier", FrontierInput, options, inProject(frontier)),
    children: (id) => call("children", Schema.String, id, children),
    resolveId: (id) => call("resolveId", Schema.String, id, resolveId),
    resolveProject: (name) => call("resolveProject", Schema.String, name, resolveProject),
    projectAt: (place) => call("projectAt", PlaceInput, place, projectAt),
    resume: (id) => call("resume", Schema.String, id, resume),
    brief: (options) => call("brief", BriefInput, options, inProject(brief)),
    stats: run("stats", stats),
    count: (filter) => call("count", CountInput, filter, inProject(count)),
    weeks: (filter) => call("weeks", WeeksInput, filter, inProject(weeks)),
    revision: run<string>("revision", (db) => db.revisionOf(db.namespaceFilter)),
    exclusions: run("exclusions", allExclusions),
    bookmarks: (prefix) => call("bookmarks", Schema.String, prefix, bookmarksUnder),
    setBookmarks: (entries) =>
      call("setBookmarks", Schema.ReadonlyMap(Schema.String, Schema.String), entries, (db) =>
        exclusively(db, () => saveBookmarks(db, entries)),
      ),

    embed: (options) =>
      withModel(Effect.flatMap(embedding, ({ embed, EmbedInput }) => call("embed", EmbedInput, options, embed))),
    seal: (options) =>
      Effect.flatMap(Effect.all([upkeep, summariser]), ([{ seal, SealInput }, by]) =>
        call("seal", SealInput, options, (db, input) => seal(db, input, by)),
      ),
    deleteVectors: Effect.flatMap(upkeep, ({ deleteVectors }) => run("deleteVectors", deleteVectors)),
    forget: (id) => Effect.flatMap(upkeep, ({ forget }) => call("forget", Schema.String, id, forget)),
    forgetProject: (project, options) =>
      Effect.flatMap(upkeep, ({ forgetProject, ForgetProjectInput }) =>
        call("forgetProject", ForgetProjectInput, { project, options }, forgetProject),
      ),
    unforget: (id) => Effect.flatMap(upkeep, ({ unforget }) => call("unforget", Schema.String, id, unforget)),
    redact: (secret) =>
      Effect.flatMap(upkeep, ({ redact, revealed, Secret }) =>
        call("redact", Secret, secret, (db) => redact(db, revealed(secret))),
      ),
    exclude: (rule) => Effect.flatMap(upkeep, ({ exclude }) => call("exclude", Schema.NonEmptyString, rule, exclude)),
    unexclude: (rule) => Effect.flatMap(upkeep, ({ unexclude }) => call("unexclude", Schema.String, rule, unexclude)),
    keepFootprints: (isKept) =>
      Effect.flatMap(upkeep, ({ keepFootprints }) => call("keepFootprints", Schema.Boolean, isKept, keepFootprints)),
    eraseNamespace: Effect.flatMap(upkeep, ({ eraseNamespace }) => run("eraseNamespace", eraseNamespace)),
    check: Effect.flatMap(upkeep, ({ check }) => run("check", check)),
    export: Effect.zipWith(upkeep, callersNamespace, ({ exportAll }, db) => exportAll(db)).pipe(
      Stream.unwrap,
      Stream.mapError(explain(database)<StoreError>),
    ),
    importTombstone: (tombstone) =>
      Effect.flatMap(upkeep, ({ importTombstone, TombstoneInput }) =>
        call("importTombstone", TombstoneInput, tombstone, importTombstone),
      ),
  })

  // It belongs to the store's scope, whichever caller comes first.
  const appender = yield* Effect.cached(
    Effect.flatMap(upkeep, ({ makeAppend }) => Scope.provide(makeAppend(options.autoSeal ?? true), scope)),
  )
  const appendLeaf = Effect.fnUntraced(function* (markdown: string, meta: unknown) {
    const leaf = yield* decodeLeaf(markdown, meta)
    const [append, by] = [yield* appender, yield* summariser]
    return yield* Effect.mapError(
      run("appendLeaf", (db) => append(db, leaf.meta, by)),
      toSinkError,
    )
  })

  return Context.make(MemoryTree, memory).pipe(Context.add(TreeLeafSink, { appendLeaf }))
})

const sinkErrorKinds: Record<StoreError["reason"]["_tag"], SinkError["kind"]> = {
  InvalidInput: "InvalidInput",
  Full: "Full",
  Unavailable: "Unavailable",
  AccessDenied: "AccessDenied",
  CannotOpen: "Unusable",
  NotAStore: "Unusable",
  NewerFormat: "Unusable",
  IoFailed: "Unusable",
  Damaged: "Unusable",
  Closed: "Unusable",
}

const toSinkError = (cause: StoreError): SinkError =>
  new SinkError({ kind: sinkErrorKinds[cause.reason._tag], message: cause.message, cause })
