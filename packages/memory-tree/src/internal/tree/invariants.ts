import { estimateTokens } from "#archivist/TreeLeafSink"
import { encodeTermStream } from "../index/termStream.ts"
import { tokensOf } from "./leaves.ts"
import type { Node } from "./Node.ts"
import { fromParts, type Part } from "./parts.ts"
import { SUMMARY_TOKENS } from "./sealing.ts"

/** How a finding names a node. */
export const nameOf = (node: Node): string =>
  node.sessionId === undefined ? node.id : `session ${JSON.stringify(node.sessionId)}`

const unless = (holds: boolean, problem: string): ReadonlyArray<string> => (holds ? [] : [problem])

/** Each parent is one level up in the same tree. So there is no cycle, and a walk from the frontier meets each leaf once. */
export const shapeProblems = (
  nodes: ReadonlyArray<Node>,
  summaries: ReadonlyMap<number, string>,
): ReadonlyArray<string> => {
  const byId = new Map(nodes.map((node) => [node.id, node]))
  const childCounts = new Map<string | undefined, number>()
  for (const { parentId } of nodes) childCounts.set(parentId, (childCounts.get(parentId) ?? 0) + 1)
  return nodes.flatMap((node) => {
    const parent = node.parentId === undefined ? undefined : byId.get(node.parentId)
    const isPlaced =
      node.parentId === undefined || (parent?.level === node.level + 1 && parent.project === node.project)
    const children = childCounts.get(node.id) ?? 0
    const tokens = estimateTokens(summaries.get(node.key) ?? "")
    return [
      ...unless(isPlaced, `${nameOf(node)} has a parent that is missing or not directly above it`),
      ...unless(
        (node.level === 0) === (node.sessionId !== undefined),
        `${nameOf(node)} is neither a leaf nor a summary`,
      ),
      ...unless(
        node.level === 0 || (children === node.size && children > 0),
        `${nameOf(node)} has ${children} children, not ${node.size}`,
      ),
      ...unless(
        node.level === 0 || (tokens === node.tokens && tokens <= SUMMARY_TOKENS),
        `${nameOf(node)} has the wrong amount of text`,
      ),
    ]
  })
}

/** Where a leaf's parts disagree with its node, or with their own terms. */
export const leafProblems = (
  leaf: Node,
  parts: ReadonlyArray<Part & { readonly terms: Uint8Array }>,
): ReadonlyArray<string> => {
  const { turns } = fromParts(parts)
  const isGapless = parts.every(
    (part, index) => part.firstTurn + part.turns.length === (parts[index + 1]?.firstTurn ?? leaf.size + 1),
  )
  const isWhole = isGapless && turns.length === leaf.size && tokensOf(turns) === leaf.tokens
  const isRead = parts.every((part) => Buffer.compare(part.terms, encodeTermStream(part.turns)) === 0)
  return [
    ...unless(isWhole, `${nameOf(leaf)} has turns that are missing or altered`),
    ...unless(isRead, `${nameOf(leaf)} has search terms that are not those of its turns`),
  ]
}
