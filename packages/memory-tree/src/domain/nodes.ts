import type * as DateTime from "effect/DateTime"
import * as Schema from "effect/Schema"
import { Turn } from "forkleaf/core"

const described = {
  project: Schema.optional(Schema.String),
  title: Schema.String,
  /** The time of the newest turn at or below this node. */
  timestamp: Schema.DateTimeUtcFromString,
}

const node = {
  id: Schema.String,
  ...described,
  tokenCount: Schema.Int,
  parentId: Schema.optional(Schema.String),
}

const LeafNode = Schema.Struct({
  kind: Schema.Literal("leaf"),
  ...node,
  sessionId: Schema.String,
  source: Schema.optional(Schema.String),
  turnCount: Schema.Int,
})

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
})
/** A session that `search` found, with the passage that matched best. */
export type SearchHit = typeof SearchHit.Type

/** How many hits `search` gives, and from which sessions. */
export interface SearchOptions {
  /** The default is 10. */
  readonly limit?: number | undefined
  readonly project?: string | undefined
  /** With `until`, keeps the sessions that were under way at some time in the range, both ends included. */
  readonly since?: DateTime.Utc | undefined
  readonly until?: DateTime.Utc | undefined
  readonly excludeSession?: string | undefined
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
}
