import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Context from "effect/Context"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { Footprint } from "forkleaf/core"
import { NodeContent, SearchHit, SessionNode, TreeNode } from "../domain/nodes.ts"

/** What a model is told when a call fails. It is returned to the model, so that it can try again. */
export class MemoryToolError extends Schema.TaggedError<MemoryToolError>()("MemoryToolError", {
  message: Schema.String,
}) {}

const text = (description: string) => Schema.String.annotate({ description })
const integer = (minimum: number, description: string) =>
  Schema.optional(Schema.Int.check(Schema.isGreaterThanOrEqualTo(minimum)).annotate({ description }))

const project = Schema.optional(text('Only this project: its name, or the end of it. "." is the one that you are in.'))

const filter = {
  project,
  since: Schema.optional(text("Only sessions from this day on, as YYYY-MM-DD in UTC.")),
  until: Schema.optional(text("Only sessions up to the end of this day, as YYYY-MM-DD in UTC.")),
  source: Schema.optional(text("Only sessions from this app, such as claude-code or codex.")),
}

const sharedProject = Schema.optionalKey(text("The project of all of them. It is then not repeated for each."))

/** Every result opens with the notice, and ends with how to go on when there is more. */
const page = <Fields extends Schema.Struct.Fields>(fields: Fields) =>
  Schema.Struct({
    notice: Schema.String,
    ...fields,
    more: Schema.optionalKey(text("Present when the result is not complete: how to get the rest.")),
    next: Schema.optionalKey(
      Schema.Record(Schema.String, Schema.Int).annotate({ description: "The arguments to change for the next page." }),
    ),
  })

export const readOnly = Context.make(Tool.Readonly, true).pipe(
  Context.add(Tool.Destructive, false),
  Context.add(Tool.Idempotent, true),
  Context.add(Tool.OpenWorld, false),
)

const returningFailures = { failure: MemoryToolError, failureMode: "return" } as const

/** The tool that finds sessions by their words. */
export const Search = Tool.make("search", {
  description:
    "Search the archive of past conversations between the user and AI agents. Use it when the user refers to earlier work, " +
    "or before repeating an investigation or reversing a decision. Gives the best passage of each matching session, best first. " +
    "To read around a hit, call show with its sessionId as id, and from set a little before its turn. " +
    "It also finds files edited, commands run, and a pasted error. A hit marked weak has little of the query.",
  parameters: Schema.Struct({
    query: text("Plain words or a question, with no operators. Rare names, error text and identifiers work best."),
    limit: integer(1, "The most sessions to return. The default is 6."),
    ...filter,
    exact: Schema.optional(Schema.Boolean.annotate({ description: "Find only this very text, in any letter case." })),
    excludeSession: Schema.optional(text("The id of a session to leave out, such as the present one.")),
    offset: integer(0, "How many hits to skip."),
  }),
  success: page({
    corrected: Schema.optionalKey(text("What was searched instead, since the query seemed to have a typo.")),
    warning: Schema.optionalKey(text("Present when every hit is weak.")),
    hits: Schema.Array(SearchHit.mapFields(Struct.omit(["highlights", "score"]))),
  }),
  ...returningFailures,
}).annotateMerge(readOnly)

/** The tool that lists sessions by time, project, file or commit. */
export const List = Tool.make("list", {
  description:
    "List past conversations between the user and AI agents, newest first. Use it to see what was done lately or in a " +
    "period, which sessions edited a file, or which one made a commit. Call show with a sessionId to read one.",
  parameters: Schema.Struct({
    ...filter,
    file: Schema.optional(text("Only sessions that edited this file: its path, or the end of it, such as src/tax.ts.")),
    commit: Schema.optional(text("Only the session that made this commit: its hash, short or full.")),
    limit: integer(1, "The most sessions to return. The default is 20."),
    offset: integer(0, "How many sessions to skip."),
  }),
  success: page({
    project: sharedProject,
    sessions: Schema.Array(
      SessionNode.mapFields(Struct.pick(["sessionId", "title", "project", "source", "timestamp", "turnCount"])),
    ),
  }),
  ...returningFailures,
}).annotateMerge(readOnly)

/** The tool that reads a session's turns, or a summary's text. */
export const Show = Tool.make("show", {
  description:
    "Read the turns of an archived conversation, or the text of a summary, by an id from search or tree. " +
    "What people and models said is kept, with the files edited, commits made and errors met. Long results come in pages.",
  parameters: Schema.Struct({
    id: text("A sessionId from search or list, or a node's id from tree. Its start is enough."),
    grep: Schema.optional(text("Only the turns, files and commands that have this text, in any letter case.")),
    digest: Schema.optional(Schema.Boolean.annotate({ description: "Only each prompt, with the last reply to it." })),
    from: integer(1, "The first turn to read. Turns are numbered from 1."),
    to: integer(1, "The last turn to read. The default is the end."),
    offset: integer(0, "Characters to skip in the first turn, or in a summary. Take it from `next`."),
  }),
  success: page({
    node: TreeNode,
    footprint: Schema.optionalKey(
      Footprint.annotate({
        description: "On the first page: the start of what the session did. Use grep for the rest.",
      }),
    ),
    turns: Schema.optionalKey(NodeContent.members[0].fields.turns),
    text: Schema.optionalKey(Schema.String),
  }),
  ...returningFailures,
}).annotateMerge(readOnly)

/** The tool that lists the top of the tree, or the nodes below a summary. */
export const Tree = Tool.make("tree", {
  description:
    "Browse the archive of past conversations by project and date, newest first. Use it for an overview, or when you have " +
    "no words to search for. With no id it lists the top: recent sessions (kind leaf) and groups of older ones (kind summary). " +
    "With a summary's id it lists what is in that group. Call show to read either kind.",
  parameters: Schema.Struct({
    id: Schema.optional(text("The summary to open.")),
    project,
    offset: integer(0, "How many nodes to skip."),
  }),
  success: page({ nodes: Schema.Array(TreeNode) }),
  ...returningFailures,
}).annotateMerge(readOnly)

/** The read-only tools `search`, `list`, `show` and `tree`, for a `LanguageModel` or an `McpServer`. */
export const MemoryToolkit = Toolkit.make(Search, Show, Tree, List)
