import type * as DateTime from "effect/DateTime"
import * as Schema from "effect/Schema"
import { Footprint, Turn } from "forkleaf/core"

const described = {
  project: Schema.optional(Schema.String),
  title: Schema.String,
  /** The time of the newest turn at or below this node. */
  timestamp: Schema.DateTimeUtcFromString,
}

const node = {
  id: Schema.String,
  ...described,
  /** The time of the oldest turn at or below this node. */
  startedAt: Schema.DateTimeUtcFromString,
  tokenCount: Schema.Int,
  parentId: Schema.optional(Schema.String),
}

const LeafNode = Schema.Struct({
  kind: Schema.Literal("leaf"),
  ...node,
  sessionId: Schema.String,
  source: Schema.optional(Schema.String),
  turnCount: Schema.Int,
  /** Set on a sub-agent's session. */
  parentSessionId: Schema.optional(Schema.String),
})

/** The schema of one result of `list`. */
export const SessionNode = Schema.Struct({
  ...LeafNode.fields,
  /** With `long`: the start of its first prompt that says something, and of its last reply that does. */
  asked: Schema.optional(Schema.String),
  ended: Schema.optional(Schema.String),
})
/** A leaf of the tree, which is one session, without its words. */
export type SessionNode = typeof SessionNode.Type

const SummaryNode = Schema.Struct({
  kind: Schema.Literal("summary"),
  ...node,
  /** 1 for a summary of leaves, 2 for a summary of those, and so on. */
  level: Schema.Int,
  childCount: Schema.Int,
  /** Something below it changed after its text was written. */
  stale: Schema.Boolean,
})

/** A node of the tree, without its words. */
export const TreeNode = Schema.Union([LeafNode, SummaryNode])
/** A leaf, which is one session, or a summary of the nodes below it. `kind` tells which. */
export type TreeNode = typeof TreeNode.Type

/** A node with its words: some turns of a leaf, or a summary's text. */
export const NodeContent = Schema.Union([
  Schema.Struct({
    ...LeafNode.fields,
    footprint: Schema.optional(Footprint),
    /** Numbered from 1. */
    turns: Schema.Array(Schema.Struct({ number: Schema.Int, ...Turn.fields })),
    /** Set when the token budget ended the range early: pass it as the options of the next read. */
    next: Schema.optional(Schema.Struct({ from: Schema.Int, offset: Schema.Int })),
  }),
  Schema.Struct({ ...SummaryNode.fields, text: Schema.String }),
])
/** What `read` gives: a leaf with some of its turns, or a summary with its text. */
export type NodeContent = typeof NodeContent.Type

/** The schema of one result of `search`. */
export const SearchHit = Schema.Struct({
  sessionId: Schema.String,
  leafId: Schema.String,
  /** Comparable only with the other hits of the same search. */
  score: Schema.Finite,
  ...described,
  passage: Schema.String,
  /** The turn that `passage` comes from, numbered from 1, and who spoke it. */
  turn: Schema.Int,
  role: Schema.String,
  /** Start and end, in `passage`, of each word that matched. */
  highlights: Schema.Array(Schema.Tuple([Schema.Int, Schema.Int])),
  /** True if the session has only a small part of what was asked for. */
  weak: Schema.optional(Schema.Boolean),
})
/** A session that `search` found, with the passage that matched best. */
export type SearchHit = typeof SearchHit.Type

/** What `find` gives: the hits of a search, and how it went about it. */
export interface SearchResult {
  readonly hits: ReadonlyArray<SearchHit>
  /** Whether meaning was used beside words. That takes an `embed`, a model that answers, and a query that it can read. */
  readonly meaning: boolean
  /** The query that was searched instead, if a word that nothing has was taken for a typo. */
  readonly corrected?: string | undefined
}

/** Which sessions to look at. A session has to pass each condition that is given. */
export interface SessionFilter {
  readonly project?: string | undefined
  /** With `until`, keeps the sessions that were under way at some time in the range, both ends included. */
  readonly since?: DateTime.Utc | undefined
  readonly until?: DateTime.Utc | undefined
  /** The app or format that it came from, such as `claude-code`. */
  readonly source?: string | undefined
  /** Keeps the sub-agents and forks of the session that has this id. */
  readonly parent?: string | undefined
}

/** Which sessions to look at, by what their footprints say that they did. */
export interface FootprintFilter {
  /** Only those that edited this file: a path, or the last names of one. */
  readonly file?: string | undefined
  /** Only those that made this commit: its hash, of 4 digits or more. */
  readonly commit?: string | undefined
}

/** How many hits `search` gives, and from which sessions. */
export interface SearchOptions extends SessionFilter, FootprintFilter {
  /** The default is 10. */
  readonly limit?: number | undefined
  readonly excludeSession?: string | undefined
  /** Finds only sessions that have the query as it is written, in any letter case. */
  readonly exact?: boolean | undefined
  /** Ranks by words alone, and loads no model. */
  readonly words?: boolean | undefined
  /** About how many characters a passage may have. The default is 320. */
  readonly passageLength?: number | undefined
}

/** How many sessions `list` gives, and which. */
export interface ListOptions extends SessionFilter, FootprintFilter {
  /** The default is 20. */
  readonly limit?: number | undefined
  /** Gives each session's `asked` and `ended` too. */
  readonly long?: boolean | undefined
}

/** Which turns of a leaf `read` gives. The default is all of them. */
export interface ReadOptions {
  /** The first and last turn, numbered from 1. */
  readonly from?: number | undefined
  readonly to?: number | undefined
  /** How many characters of the first turn to skip. */
  readonly offset?: number | undefined
  /** A budget for a leaf's turns. A summary is always whole. */
  readonly maxTokens?: number | undefined
  /** Only the turns that have this text, in any letter case. */
  readonly grep?: string | undefined
  /** Only each prompt, with the last reply to it. */
  readonly digest?: boolean | undefined
}

/** Which sessions `brief` tells of, and in how many tokens. */
export interface BriefOptions {
  readonly project?: string | undefined
  /** The default is 500. */
  readonly maxTokens?: number | undefined
  /** The ids of agents whose conversations are left out, with those of the apps that ran in their worktrees. */
  readonly withoutAgents?: ReadonlyArray<string> | undefined
}
