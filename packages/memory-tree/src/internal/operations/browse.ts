import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { SqlError } from "effect/sql/SqlError"
import { Options, optionalSwitch, optionalText } from "#core/input/decode"
import { NodeNotFound, type StoreError } from "../../domain/errors.ts"
import type { NodeContent, ReadOptions, TreeNode } from "../../domain/nodes.ts"
import { footprintsOf } from "../sql/footprintRows.ts"
import { leavesOfChunks, textOf } from "../sql/leafRows.ts"
import { type Namespace, type Query, snapshot } from "../sql/Namespace.ts"
import {
  childrenOf,
  frontierOf,
  leavesOfSessions,
  nodesWithIds,
  nodesWithKeys,
  summaryTexts,
  wholeFrontier,
} from "../sql/nodeRows.ts"
import { type Node, oldestFirst, toTreeNode } from "../tree/Node.ts"
import { turnRange } from "../tree/turnRange.ts"

/** The node that a session id, a node's id or any chunk id stands for. */
export const findNode = Effect.fnUntraced(function* (db: Namespace, id: string) {
  const [named] = yield* leavesOfSessions(db, [id])
  const node = named ?? (yield* nodesWithIds(db, [id]))[0]
  return node ?? (yield* nodesWithKeys(db, [...(yield* leavesOfChunks(db, [id])).values()]))[0]
})

const getNode = Effect.fnUntraced(function* (db: Namespace, id: string) {
  return (yield* findNode(db, id)) ?? (yield* new NodeNotFound({ id }))
})

const newestFirst = (nodes: ReadonlyArray<Node>): ReadonlyArray<TreeNode> =>
  nodes.toSorted(oldestFirst).reverse().map(toTreeNode)

const optionalNumber = Schema.optional(Schema.Number)

export const ReadInput = Schema.Struct({
  id: Schema.String,
  options: Options({
    from: optionalNumber,
    to: optionalNumber,
    offset: optionalNumber,
    maxTokens: optionalNumber,
    grep: optionalText,
    digest: optionalSwitch,
  }),
})

/** A leaf with the turns that are asked for, or a summary with its text. */
export const read = Effect.fnUntraced(
  function* (
    db: Namespace,
    id: string,
    options: ReadOptions,
  ): Effect.fn.Return<NodeContent, NodeNotFound | SqlError | StoreError> {
    const node = yield* getNode(db, id)
    const described = toTreeNode(node)
    if (described.kind === "summary")
      return { ...described, text: (yield* summaryTexts(db, [node])).get(node.key) ?? "" }
    const footprint = (yield* footprintsOf(db, [node.key])).get(node.key)
    const { turns } = yield* textOf(db, node.key)
    return { ...described, ...(footprint && { footprint }), ...turnRange(turns, options) }
  },
  (reads, db) => snapshot(db, reads),
)

/** The nodes directly below one, newest first. */
export const children = Effect.fnUntraced(
  function* (db: Namespace, id: string) {
    return newestFirst(yield* childrenOf(db, [(yield* getNode(db, id)).id]))
  },
  (reads, db) => snapshot(db, reads),
)

export const FrontierInput = Options({ project: optionalText })

/** The nodes without a parent, of one project or all, newest first. */
export const frontier = (db: Namespace, { project }: typeof FrontierInput.Type): Query<ReadonlyArray<TreeNode>> =>
  Effect.map(project === undefined ? wholeFrontier(db) : frontierOf(db, project), newestFirst)
