import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import { composeConversationMd } from "forkleaf/core"
import { extractive, extractSummary, type SummaryRequest } from "../../domain/Summariser.ts"
import { partsOf } from "../sql/leafRows.ts"
import type { Namespace, Query } from "../sql/Namespace.ts"
import { ancestorsOf, childrenOf, deleteNodes, saveNodes, summaryTexts } from "../sql/nodeRows.ts"
import { type Node, oldestFirst } from "../tree/Node.ts"
import { fromParts } from "../tree/parts.ts"
import { describeSummary, SUMMARY_TOKENS, withinBudget } from "../tree/sealing.ts"

/** What a summariser is asked about these nodes, which are all of one level. */
export const requestFor = Effect.fnUntraced(function* (db: Namespace, nodes: ReadonlyArray<Node>) {
  const areLeaves = nodes[0]?.level === 0
  const parts = yield* partsOf(db, areLeaves ? nodes.map((node) => node.key) : [])
  const texts = areLeaves ? undefined : yield* summaryTexts(db, nodes)
  const children = nodes.toSorted(oldestFirst).map(({ key, title, endedAt }) => {
    const timestamp = DateTime.makeUnsafe(endedAt)
    if (texts !== undefined) return { title, timestamp, text: texts.get(key) ?? "" }
    const { turns } = fromParts(parts.get(key) ?? [])
    return {
      title,
      timestamp,
      turns,
      // Composed only if it is read: the default summariser takes the turns.
      get text(): string {
        return composeConversationMd(turns)
      },
    }
  })
  return { children, maxTokens: SUMMARY_TOKENS } satisfies SummaryRequest
})

/** Stores a summary with this text, cut to its budget, as one of these children. */
export const saveSummary = (
  db: Namespace,
  node: Node,
  children: ReadonlyArray<Node>,
  written: { readonly text: string; readonly summariser: string; readonly stale: boolean },
): Query<void> => {
  const summary = withinBudget(written.text)
  const { summariser, stale } = written
  return saveNodes(db, [
    { ...node, ...describeSummary(children, summary), summary, summariser, stale, revision: node.revision + 1 },
  ])
}

/**
 * The summaries above leaves that are gone or redacted may quote what went. So they are written again from what is
 * left, by the pure default, since it must be done in the same transaction.
 */
export const rewriteAbove = Effect.fnUntraced(function* (db: Namespace, leaves: ReadonlyArray<Node>) {
  for (const summary of yield* ancestorsOf(db, leaves)) {
    const children = yield* childrenOf(db, [summary.id])
    if (children.length === 0) yield* deleteNodes(db, [summary])
    else {
      const text = extractSummary(yield* requestFor(db, children))
      yield* saveSummary(db, summary, children, {
        text,
        summariser: extractive.name,
        stale: children.some((child) => child.stale),
      })
    }
  }
})
