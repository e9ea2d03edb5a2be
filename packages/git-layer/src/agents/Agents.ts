import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { Conversation, ForkLimits, MalformedEntry, Turn, Usage } from "forkleaf/core"
import { optionalTexts, Options } from "#core/input/decode"
import type { GitError, GitErrors } from "../GitError.ts"
import { GitRunner } from "../GitRunner.ts"
import type {
  AgentNotFound,
  AmbiguousName,
  RepositoryFileError,
  RevisionNotFound,
  UncommittedChanges,
  UnsupportedGit,
} from "../repo/errors.ts"
import type { InvalidRequest } from "../repo/InvalidRequest.ts"
import { openRepository, type Repository, temporaryRepository } from "../repo/repository.ts"
import { decodeFor } from "../runner/command.ts"
import { checkout } from "./life/checkout.ts"
import type { Dispatched } from "./life/createAgent.ts"
import { exclusively } from "./life/exclusively.ts"
import { fork } from "./life/fork.ts"
import type { ForkRefused } from "./life/limits.ts"
import type { ForkOptions, StartOptions } from "./life/options.ts"
import { remove, type Removed } from "./life/remove.ts"
import type { RemoveRefused } from "./life/RemoveRefused.ts"
import { start } from "./life/start.ts"
import { append, type Appended, type AppendOptions } from "./record/append.ts"
import { commitWork, type WorkCommitted } from "./record/commitWork.ts"
import { compact, type Compacted, type CompactOptions } from "./record/compact.ts"
import { context, type CurrentContext } from "./record/context.ts"
import { history } from "./record/history.ts"
import type { NewEntry } from "./record/newEntry.ts"
import { type SetAside, setAside } from "./record/setAside.ts"
import { type Timeline, timeline } from "./record/timeline.ts"
import { type Withheld, withheld } from "./record/withheld.ts"
import { audit, type Finding } from "./reports/audit.ts"
import { conversation } from "./reports/conversation.ts"
import { type AgentInfo, get, list } from "./reports/list.ts"
import { type AgentStatus, revision, statusOfAll, statusOfOne } from "./reports/status.ts"
import { usage } from "./reports/usage.ts"
import { type Diff, diff } from "./transfer/diff.ts"
import type { TransferConflict, UnresolvedConflicts, WorkTakenOut } from "./transfer/refusals.ts"
import { transfer, type Transferred } from "./transfer/transfer.ts"
import type { TransferOptions } from "./transfer/transferOptions.ts"
import { update, type Updated } from "./transfer/update.ts"

/** The repository that holds the agents, and the limits on forking there. */
export interface AgentsOptions extends ForkLimits {
  /** Any folder of the repository, ordinary or bare. */
  readonly repo: string
}

type LookupError = InvalidRequest | AgentNotFound | AmbiguousName | GitError<"read">

type CreateError =
  | InvalidRequest
  | RevisionNotFound
  | AmbiguousName
  | RepositoryFileError
  | GitErrors<"read" | "resolve fork point" | "commit" | "create worktree">

/** After `"update worktree"` the commit has landed, and the next operation brings the worktree along. */
type WriteError =
  | LookupError
  | UncommittedChanges
  | RepositoryFileError
  | GitErrors<"recover" | "commit" | "update worktree">

type MergeError = WriteError | RevisionNotFound | GitError<"merge">

type StatusError = RepositoryFileError | GitErrors<"read" | "merge">

type OpenError = UnsupportedGit | GitError<"open repository">

/** Agents in a git repository, each a branch of work and a record of its dialog. Wherever an agent is named, its id or its unique name will do. */
export class Agents extends Context.Service<
  Agents,
  {
    /** The main worktree, or the folder of a bare repository. */
    readonly repo: string
    /** Makes a root. `from` an agent, or a commit of its record, it resumes that conversation. */
    readonly start: (options: StartOptions) => Effect.Effect<Dispatched, CreateError>
    /** Makes a child, which has its parent's work and, unless it is a keeper, none of its dialog. */
    readonly fork: (
      parent: string,
      options: ForkOptions,
    ) => Effect.Effect<Dispatched, CreateError | AgentNotFound | ForkRefused>
    /** Commits the next entry and, with `all`, the worktree's other changes. With `after`, only if that commit is still the record's last. */
    readonly append: (
      agent: string,
      entry: NewEntry,
      options?: AppendOptions,
    ) => Effect.Effect<Appended, WriteError | MalformedEntry>
    /** Commits the worktree's changes without an entry. `since` is the commit of the work at which its worker began. */
    readonly commitWork: (
      agent: string,
      options?: { readonly since?: string | undefined },
    ) => Effect.Effect<WorkCommitted, WriteError | RevisionNotFound>
    /** Moves what the work has gained since the last entry, but for transfers, to a ref of its own. With `dryRun` it only looks. */
    readonly setAside: (
      agent: string,
      options?: { readonly dryRun?: boolean | undefined },
    ) => Effect.Effect<SetAside, WriteError>
    /** What the agent's next model call sees. */
    readonly context: (agent: string) => Effect.Effect<CurrentContext, LookupError | MalformedEntry>
    /** What the fork kept from a child: its parent's dialog at that moment. For a root or a keeper, it is empty. */
    readonly withheld: (agent: string) => Effect.Effect<Withheld, LookupError | MalformedEntry>
    /** Exactly what `transfer` would bring. It changes nothing. */
    readonly diff: (
      agent: string,
      options?: Pick<TransferOptions, "into" | "at" | "onlyNew">,
    ) => Effect.Effect<Diff, LookupError | RevisionNotFound | RepositoryFileError | GitError<"merge">>
    /** Brings the agent's work, without its dialog, to its parent or `into` a branch. */
    readonly transfer: (
      agent: string,
      options?: TransferOptions,
    ) => Effect.Effect<Transferred, MergeError | TransferConflict | UnresolvedConflicts | WorkTakenOut>
    /** Brings the work of the parent, or `from` a branch, to the agent. Conflicts are committed with their markers. */
    readonly update: (
      agent: string,
      options?: { readonly from?: string | undefined },
    ) => Effect.Effect<Updated, MergeError>
    /** Puts a summary in the place of old entries, under the same rules as a compactor's transfer. */
    readonly compact: (agent: string, options: CompactOptions) => Effect.Effect<Compacted, WriteError>
    /** Makes the agent's worktree if it has none, as after a fetch to another machine. */
    readonly checkout: (
      agent: string,
    ) => Effect.Effect<
      { readonly worktree: string },
      LookupError | RepositoryFileError | GitErrors<"recover" | "create worktree">
    >
    /** Runs `body` as the agent's only runner, in any process. It waits for its turn, unless `wait` is `false`. */
    readonly exclusively: <A, E, R>(
      agent: string,
      body: Effect.Effect<A, E, R>,
      options?: { readonly wait?: boolean | undefined },
    ) => Effect.Effect<A, E | LookupError | RepositoryFileError | GitError<"recover">, R>
    /** The agent's own conversation, with what compaction has since removed. It may be retired. */
    readonly history: (agent: string) => Effect.Effect<ReadonlyArray<Turn>, LookupError | MalformedEntry>
    /** The same as entries, which say who spoke and which results were errors, with what each compaction replaced. */
    readonly timeline: (agent: string) => Effect.Effect<Timeline, LookupError | MalformedEntry>
    /** The history with the agent's project, goal and parent, ready to archive. If it never spoke, its goal is its one turn. */
    readonly conversation: (
      agent: string,
    ) => Effect.Effect<Conversation, LookupError | MalformedEntry | GitError<"resolve project">>
    /** One agent, which may be retired. */
    readonly get: (agent: string) => Effect.Effect<AgentInfo, LookupError>
    /** The live agents, each followed by its descendants. */
    readonly list: () => Effect.Effect<ReadonlyArray<AgentInfo>, GitError<"read">>
    /** How far one agent has got, or all the live ones and, with `retired`, the retired ones too. */
    readonly status: {
      (agent: string): Effect.Effect<AgentStatus, StatusError | LookupError>
      (options?: {
        readonly retired?: boolean | undefined
      }): Effect.Effect<ReadonlyArray<AgentStatus>, StatusError | InvalidRequest>
    }
    /** What the agent and all below it, live or retired, have spent. */
    readonly usage: (agent: string) => Effect.Effect<Usage, LookupError>
    /** A text that changes whenever a branch, a record or a run does, and is cheap enough to poll. Uncommitted changes do not count. */
    readonly revision: () => Effect.Effect<string, GitError<"read">>
    /** Looks in every live agent for another's dialog, a missing dispatch commit, results without a call, and malformed entries. */
    readonly audit: () => Effect.Effect<ReadonlyArray<Finding>, GitError<"read">>
    /**
     * Deletes the worktree and the branch, and keeps the record and the last work under `refs/forkleaf/retired/`.
     * With `undo`, an agent that has neither spoken nor worked leaves no trace.
     */
    readonly remove: (
      agent: string,
      options?: { readonly force?: boolean | undefined; readonly undo?: boolean | undefined },
    ) => Effect.Effect<
      Removed,
      LookupError | RemoveRefused | RepositoryFileError | GitErrors<"recover" | "merge" | "remove">
    >
  }
>()("forkleaf/git-layer/Agents") {
  /** The agents of one repository. */
  static readonly layer = (options: AgentsOptions): Layer.Layer<Agents, OpenError, GitRunner> =>
    Layer.effect(Agents, make(options))

  /** For tests: a new repository with one empty commit on `main`, deleted when the Layer closes. */
  static readonly layerTemporary = (
    limits?: ForkLimits,
  ): Layer.Layer<Agents, OpenError | RepositoryFileError, GitRunner> =>
    Layer.effect(
      Agents,
      Effect.gen(function* () {
        const decoded = yield* decodeFor("open repository", "Agents.layerTemporary", Options(limitFields), limits)
        return yield* make({ ...decoded, repo: yield* temporaryRepository })
      }),
    )
}

const count = Schema.optional(Schema.Number.check(Schema.isGreaterThanOrEqualTo(0)))

const limitFields = { maxDepth: count, maxAgents: count, keepers: optionalTexts }

const LayerOptions = Options({ repo: Schema.String, ...limitFields })

const statusIn = (repo: Repository): Agents["Service"]["status"] => {
  function status(agent: string): ReturnType<typeof statusOfOne>
  function status(options?: object): ReturnType<typeof statusOfAll>
  function status(which: unknown) {
    return typeof which === "string" ? statusOfOne(repo, which) : statusOfAll(repo, which)
  }
  return status
}

const make = Effect.fnUntraced(function* (given: AgentsOptions) {
  const { repo: folder, ...limits } = yield* decodeFor("open repository", "Agents.layer", LayerOptions, given)
  const repo = yield* openRepository(folder)
  const runner = yield* GitRunner
  return Agents.of({
    repo: repo.home,
    start: (options) => start(repo, options),
    fork: (parent, options) => fork(repo, parent, options, limits),
    append: (agent, entry, options) => append(repo, agent, entry, options),
    context: (agent) => context(repo, agent, limits),
    withheld: (agent) => withheld(repo, agent),
    transfer: (agent, options) => transfer(repo, agent, options),
    update: (agent, options) => update(repo, agent, options),
    diff: (agent, options) => diff(repo, agent, options),
    compact: (agent, options) => compact(repo, agent, options),
    checkout: (agent) => checkout(repo, agent),
    exclusively: (agent, body, options) => exclusively(repo, agent, body, options),
    status: statusIn(repo),
    usage: (agent) => usage(repo, agent),
    setAside: (agent, options) => setAside(repo, agent, options),
    commitWork: (agent, options) => commitWork(repo, agent, options),
    conversation: (agent) => Effect.provideService(conversation(repo, agent, limits), GitRunner, runner),
    history: (agent) => history(repo, agent, limits),
    timeline: (agent) => timeline(repo, agent, limits),
    get: (agent) => get(repo, agent),
    list: () => list(repo),
    revision: () => revision(repo),
    audit: () => audit(repo, limits),
    remove: (agent, options) => remove(repo, agent, options),
  })
})
