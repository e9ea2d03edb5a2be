import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as Schema from "effect/Schema"
import { BadInput, NoRepository, NotFound, Unreadable } from "./errors.ts"

const textOrNull = Schema.NullOr(Schema.String)
const Paths = Schema.Array(Schema.String)

/** The part of an `AgentStatus` that the page shows. */
const Agent = Schema.Struct({
  id: Schema.String,
  parent: textOrNull,
  name: textOrNull,
  role: textOrNull,
  goal: Schema.String,
  worktree: textOrNull,
  retired: Schema.Boolean,
  state: Schema.Literals(["new", "waiting", "pending", "answered", "running", "failed"]),
  updatedAt: Schema.DateTimeUtcFromString,
  uncommitted: Paths,
  untransferred: Paths,
  usage: Schema.Struct({ inputTokens: Schema.Int, outputTokens: Schema.Int, totalTokens: Schema.Int }),
  run: Schema.NullOr(
    Schema.Struct({
      startedAt: Schema.DateTimeUtcFromString,
      exitCode: Schema.NullOr(Schema.Int),
      failure: textOrNull,
    }),
  ),
})
export type Agent = typeof Agent.Type

/** Words or, with a label, something that is shown folded: a call, a result, reasoning, a pinned file. */
const Part = Schema.Struct({
  label: Schema.optional(Schema.String),
  text: Schema.String,
  isError: Schema.optional(Schema.Boolean),
})
export type Part = typeof Part.Type

/** A summary that took the place of some entries, and the numbers of those. */
const Compaction = Schema.Struct({ summaries: Schema.Array(Part), replaced: Schema.Array(Schema.Int) })
export type Compaction = typeof Compaction.Type

/** An entry of a context or a history, ready to show. */
const Message = Schema.Struct({
  number: Schema.Int,
  role: Schema.String,
  speaker: Schema.String,
  parts: Schema.Array(Part),
  timestamp: Schema.optional(Schema.DateTimeUtcFromString),
  /** In a history: whether it has left the context, and the compactions that came directly after it. */
  isCompacted: Schema.optional(Schema.Boolean),
  compactions: Schema.optional(Schema.Array(Compaction)),
})
export type Message = typeof Message.Type

/** The last messages of a dialog, how many it has in all, and the files that go with it. */
const Dialog = Schema.Struct({ documents: Schema.Array(Part), messages: Schema.Array(Message), total: Schema.Int })
export type Dialog = typeof Dialog.Type

const ChangedFile = Schema.Struct({
  path: Schema.String,
  status: Schema.Literals(["added", "modified", "deleted", "renamed"]),
  /** The old path of a renamed file. */
  from: Schema.optionalKey(Schema.String),
  added: Schema.Int,
  removed: Schema.Int,
  isBinary: Schema.Boolean,
  patch: Schema.String,
})
export type ChangedFile = typeof ChangedFile.Type

const Changes = Schema.Struct({
  /** The commit that is shown, and whether the agent has another by now. */
  commit: Schema.String,
  hasNewer: Schema.Boolean,
  /** The branch that was compared. Without one, it is the parent. */
  into: Schema.optional(Schema.String),
  worktree: textOrNull,
  files: Schema.Array(ChangedFile),
  conflicts: Paths,
  needsCommits: Paths,
  takenOut: Paths,
  leftOut: Paths,
  commands: Schema.Struct({
    transfer: Schema.String,
    /** These four get past a conflict. An update that would not help is left out, and so is `asSettled` if it would not. */
    update: Schema.optional(Schema.String),
    commit: Schema.String,
    transferLatest: Schema.String,
    asSettled: Schema.optional(Schema.String),
  }),
})
export type Changes = typeof Changes.Type

const id = Schema.String
const last = Schema.Int
const error = [NotFound, BadInput, NoRepository, Unreadable] as const

/** What the page asks of the repository. */
export class AgentsApi extends HttpApiGroup.make("agents")
  .add(
    HttpApiEndpoint.get("revision", "/revision", { success: Schema.String, error }),
    HttpApiEndpoint.get("list", "/list", {
      query: { retired: Schema.Boolean },
      success: Schema.Struct({ repo: Schema.String, agents: Schema.Array(Agent) }),
      error,
    }),
    HttpApiEndpoint.get("status", "/status", {
      query: { id },
      success: Schema.Struct({ agent: Agent, parentName: textOrNull, retire: Schema.String }),
      error,
    }),
    HttpApiEndpoint.get("log", "/log", {
      query: { id },
      success: Schema.Struct({ text: Schema.String, isCut: Schema.Boolean, command: Schema.String }),
      error,
    }),
    HttpApiEndpoint.get("context", "/context", {
      query: { id, last },
      success: Schema.Struct({
        ...Dialog.fields,
        /** For a keeper, the number of the last entry that it was born with. */
        inheritedThrough: Schema.optional(Schema.Int),
        pending: Schema.Array(Schema.String),
      }),
      error,
    }),
    HttpApiEndpoint.get("withheld", "/withheld", { query: { id, last }, success: Dialog, error }),
    HttpApiEndpoint.get("history", "/history", { query: { id, last }, success: Dialog, error }),
    HttpApiEndpoint.get("diff", "/diff", {
      query: { id, into: Schema.optional(Schema.String), at: Schema.optional(Schema.String) },
      success: Changes,
      error,
    }),
  )
  .prefix("/agents") {}
