import * as DateTime from "effect/DateTime"
import type { SessionNode, TreeNode } from "../../domain/nodes.ts"
import type { ParentLink } from "./lineage.ts"

/** A leaf or a summary as it is stored. Times are epoch milliseconds. */
export interface Node {
  /** Counts up within a namespace. The index knows a leaf by it. */
  readonly key: number
  readonly id: string
  readonly parentId: string | undefined
  readonly project: string | undefined
  /** 0 for a leaf. */
  readonly level: number
  readonly title: string
  readonly startedAt: number
  readonly endedAt: number
  readonly storedAt: number
  readonly tokens: number
  /** A leaf's turns, or a summary's children. */
  readonly size: number
  /** Goes up whenever its words change, so that a seal can tell what moved while it was summarising. */
  readonly revision: number
  readonly stale: boolean
  readonly summariser: string | undefined
  readonly sessionId: string | undefined
  readonly parentSessionId: string | undefined
  readonly source: string | undefined
}

/** All that is left of a forgotten session: its id, its parent's, and a hash of its words if its id was made from them. */
export interface Tombstone extends ParentLink {
  readonly fingerprint?: string | undefined
}

/** The sessions of the leaves among these nodes. */
export const parentLinksOf = (nodes: ReadonlyArray<Node>): ReadonlyArray<ParentLink> =>
  nodes.flatMap(({ sessionId, parentSessionId }) => (sessionId === undefined ? [] : { sessionId, parentSessionId }))

/** A short stand-in for a name of any length, which an index can hold. JSON keeps lone surrogates apart. */
export const digest = (name: unknown): string =>
  // Fetched here and not imported, since it is slow to load and a plain search does not need it.
  process
    .getBuiltinModule("node:crypto")
    .createHash("sha256")
    .update(JSON.stringify(name ?? null))
    .digest("hex")
    .slice(0, 24)

const sharedFields = (
  node: Node,
): Pick<TreeNode, "id" | "project" | "title" | "timestamp" | "startedAt" | "tokenCount" | "parentId"> => ({
  id: node.id,
  ...(node.project !== undefined && { project: node.project }),
  title: node.title,
  timestamp: DateTime.makeUnsafe(node.endedAt),
  startedAt: DateTime.makeUnsafe(node.startedAt),
  tokenCount: node.tokens,
  ...(node.parentId !== undefined && { parentId: node.parentId }),
})

/** A leaf as users see it. */
export const toSessionNode = (leaf: Node): SessionNode => ({
  kind: "leaf",
  ...sharedFields(leaf),
  sessionId: leaf.sessionId ?? "",
  ...(leaf.source !== undefined && { source: leaf.source }),
  turnCount: leaf.size,
  ...(leaf.parentSessionId !== undefined && { parentSessionId: leaf.parentSessionId }),
})

/** A node as users see it. */
export const toTreeNode = (node: Node): TreeNode =>
  node.sessionId === undefined
    ? { kind: "summary", ...sharedFields(node), level: node.level, childCount: node.size, stale: node.stale }
    : toSessionNode(node)

/** Orders nodes by their last turn, then by their arrival. */
export const oldestFirst = (a: Node, b: Node): number => a.endedAt - b.endedAt || a.key - b.key

/** The keys of these nodes, in their order. */
export const keysOf = (nodes: ReadonlyArray<Pick<Node, "key">>): ReadonlyArray<number> => nodes.map((node) => node.key)

/** A fork has a parent too, but is a session in its own right. Only a sub-agent's id has a slash. */
export const isSubAgent = (node: Node): node is Node & { readonly parentSessionId: string } =>
  node.parentSessionId !== undefined && node.sessionId?.includes("/") === true
