import { millisOf } from "../../8-dialog/time.ts"

/** A message in a conversation that has branches. */
export interface TreeNode {
  readonly parent: unknown
  readonly time: unknown
}

const newestLeaf = (nodes: ReadonlyMap<unknown, TreeNode>): unknown => {
  const parents = new Set(Array.from(nodes.values(), (node) => node.parent))
  let newest = { id: Array.from(nodes.keys()).at(-1), millis: -Infinity }
  for (const [id, node] of nodes) {
    if (parents.has(id)) continue
    const millis = millisOf(node.time) || -Infinity
    if (millis >= newest.millis) newest = { id, millis }
  }
  return newest.id
}

/** The nodes by their times. One that has none stays after the node before it. */
export const inOrderOfTime = <A extends TreeNode>(nodes: ReadonlyArray<A>): ReadonlyArray<A> => {
  const dated: Array<{ readonly node: A; readonly millis: number }> = []
  for (const node of nodes) dated.push({ node, millis: millisOf(node.time) || (dated.at(-1)?.millis ?? 0) })
  return dated.sort((a, b) => a.millis - b.millis).map(({ node }) => node)
}

/** The path from the root to `leaf`, or to the newest leaf if there is no such node. Its siblings were edited away. */
export const activeBranch = <A extends TreeNode>(nodes: ReadonlyMap<unknown, A>, leaf: unknown): ReadonlyArray<A> => {
  const path = new Set<A>()
  let node = nodes.get(nodes.has(leaf) ? leaf : newestLeaf(nodes))
  // A damaged file's parents may form a loop.
  while (node !== undefined && !path.has(node)) {
    path.add(node)
    node = nodes.get(node.parent)
  }
  return Array.from(path).reverse()
}
