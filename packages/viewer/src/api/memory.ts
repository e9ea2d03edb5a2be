import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as Schema from "effect/Schema"
// Not from the package's index, which would bring its databases into the page's build.
import { NodeContent, SearchHit, SessionNode, TreeNode } from "#memory-tree/domain/nodes"
import { WhySession } from "#memory-tree/domain/why"
import { BadInput, NotFound, Unreadable } from "./errors.ts"

const optionalText = Schema.optional(Schema.String)

/** The filters of `search` and `list`, as they are typed. */
const Filter = Schema.Struct({
  project: optionalText,
  source: optionalText,
  since: optionalText,
  until: optionalText,
  file: optionalText,
  commit: optionalText,
})
export type Filter = typeof Filter.Type

const Weeks = Schema.Array(Schema.Struct({ week: Schema.String, sessions: Schema.Int }))
export type Weeks = typeof Weeks.Type

/** Each list is counted under all filters but its own, so that it shows what choosing another entry would give. */
const Counts = Schema.Struct({
  sessions: Schema.Int,
  turns: Schema.Int,
  projects: Schema.Array(Schema.Struct({ project: optionalText, sessions: Schema.Int })),
  sources: Schema.Array(Schema.Struct({ source: optionalText, sessions: Schema.Int })),
  weeks: Weeks,
})
export type Counts = typeof Counts.Type

const Stats = Schema.Struct({ store: Schema.String, ...Counts.fields })
export type Stats = typeof Stats.Type

/** The files or commits of a session that a filter matched. */
const matched = Schema.Array(Schema.String)

const Listed = Schema.Struct({ ...SessionNode.fields, matched })
export type Listed = typeof Listed.Type

const Hit = Schema.Struct({ ...SearchHit.fields, matched })
export type Hit = typeof Hit.Type

/** The sessions behind a commit. One that is not stored is a live agent. */
const Why = Schema.Struct({
  commit: Schema.NullOr(Schema.String),
  subject: Schema.NullOr(Schema.String),
  sessions: Schema.Array(Schema.Struct({ ...WhySession.fields, isStored: Schema.Boolean })),
})

/** Some turns of a session, or a summary, with all that is shown around it. */
const Reading = Schema.Struct({
  node: NodeContent,
  /** The title of the session that it worked for, if that is stored. */
  parentTitle: optionalText,
  subAgents: Schema.Array(SessionNode),
  commands: Schema.Struct({ resume: optionalText, forget: optionalText }),
})
export type Reading = typeof Reading.Type

const Prompt = Schema.Struct({ turn: Schema.Int, opening: Schema.String })
export type Prompt = typeof Prompt.Type

// An id goes in the query, since in a path a browser would resolve one such as `..`.
const id = Schema.String
const limit = Schema.Int
const timeZone = optionalText
const error = [NotFound, BadInput, Unreadable] as const

/** What the page asks of the memory. */
export class MemoryApi extends HttpApiGroup.make("memory")
  .add(
    HttpApiEndpoint.get("revision", "/revision", { success: Schema.String, error }),
    HttpApiEndpoint.get("stats", "/stats", { query: { timeZone }, success: Stats, error }),
    HttpApiEndpoint.get("counts", "/counts", { query: { ...Filter.fields, timeZone }, success: Counts, error }),
    HttpApiEndpoint.get("projects", "/projects", { success: Schema.Array(Schema.String), error }),
    HttpApiEndpoint.get("howToFill", "/how-to-fill", {
      success: Schema.Struct({ sync: Schema.String, archive: Schema.String }),
    }),
    HttpApiEndpoint.get("why", "/why", {
      query: { commit: Schema.String.check(Schema.isPattern(/^[\da-f]{4,64}$/i)) },
      success: Schema.NullOr(Why),
      error,
    }),
    HttpApiEndpoint.get("list", "/list", {
      query: { ...Filter.fields, limit },
      success: Schema.Array(Listed),
      error,
    }),
    HttpApiEndpoint.get("search", "/search", {
      query: { ...Filter.fields, limit, q: Schema.String, exact: Schema.Boolean, words: Schema.Boolean },
      success: Schema.Struct({
        hits: Schema.Array(Hit),
        hasMore: Schema.Boolean,
        corrected: optionalText,
        meaning: Schema.Boolean,
      }),
      error,
    }),
    HttpApiEndpoint.get("read", "/read", { query: { id, from: Schema.Int, to: Schema.Int }, success: Reading, error }),
    HttpApiEndpoint.get("outline", "/outline", { query: { id }, success: Schema.Array(Prompt), error }),
    HttpApiEndpoint.get("grep", "/grep", {
      query: { id, text: Schema.String },
      success: Schema.Array(Schema.Int),
      error,
    }),
    HttpApiEndpoint.get("frontier", "/frontier", { success: Schema.Array(TreeNode), error }),
    HttpApiEndpoint.get("unfold", "/unfold", {
      query: { id },
      success: Schema.Struct({ text: Schema.String, children: Schema.Array(TreeNode) }),
      error,
    }),
  )
  .prefix("/memory") {}
