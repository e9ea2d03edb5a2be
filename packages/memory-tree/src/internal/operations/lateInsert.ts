// Sessions come in any order, and a summary covers neighbours in time. So the tree grows as a B-tree does: a session
// from a period that is sealed joins that period's summary, and a summary that outgrows its limit splits.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { extractive } from "../../domain/Summariser.ts"
import { addTo } from "../addTo.ts"
import { exclusively, type Namespace, type Query } from "../sql/Namespace.ts"
import { adopt, allSummaries, childrenOf, nodesWithIds, stretch, summaryAround } from "../sql/nodeRows.ts"
import type { Node } from "../tree/Node.ts"
import { blankSummary, extentOf, inTimeOrder, splitToFit, type Waiting } from "../tree/sealing.ts"
import { makeSaveSummary, rewriteByDefault, type SaveSummary } from "./summaries.ts"

/** An import in no order touches most summaries with every commit. Beyond this many leaves or summaries, the texts wait for its end. */
const REWRITES_AT_ONCE = 12

/** What a late insert did to the summaries. */
export interface LateInsert {
  /** Those that were split off others. */
  readonly newSummaryIds: ReadonlyArray<string>
  /** True if texts were left for `catchUp` to write. */
  readonly isBehind: boolean
}

const isByDefault = (summary: Node): boolean => summary.summariser === extractive.name

/** Fits a summary to the children that it now has, and gives the summaries that were split off it. */
const refit = Effect.fnUntraced(function* (db: Namespace, summary: Node, save: SaveSummary, nextKey: () => number) {
  const [kept = [], ...others] = splitToFit(inTimeOrder(yield* childrenOf(db, [summary.id])))
  // Its text must not go on quoting sessions that have left: `forget` would not look for them there.
  if (others.length > 0) yield* save({ ...summary, stale: true }, kept)
  else yield* stretch(db, summary, extentOf(kept))

  const now = yield* Clock.currentTimeMillis
  const siblings: Array<string> = []
  for (const children of others) {
    const sibling = { ...blankSummary(children, nextKey(), now), parentId: summary.parentId, stale: true }
    yield* save(sibling, children)
    yield* adopt(db, sibling, children)
    siblings.push(sibling.id)
  }
  return siblings
})

/** Puts late leaves of one project below the summaries of their periods. */
export const insertLate = Effect.fnUntraced(function* (
  db: Namespace,
  project: string | undefined,
  leaves: ReadonlyArray<Waiting>,
  nextKey: () => number,
) {
  const bySummary = new Map<string, Array<Waiting>>()
  for (const leaf of leaves) {
    const id = yield* summaryAround(db, project, leaf.endedAt)
    if (id !== undefined) addTo(bySummary, id, leaf)
  }
  for (const [id, children] of bySummary) yield* adopt(db, { id }, children)

  const save = makeSaveSummary(db)
  const refitted: Array<string> = []
  const newSummaryIds: Array<string> = []
  let level = [...bySummary.keys()]
  while (level.length > 0) {
    const summaries = yield* nodesWithIds(db, level)
    for (const summary of summaries) newSummaryIds.push(...(yield* refit(db, summary, save, nextKey)))
    refitted.push(...level)
    level = [...new Set(summaries.flatMap((summary) => summary.parentId ?? []))]
  }

  const touched = [...refitted, ...newSummaryIds]
  const isBehind = Math.max(leaves.length, touched.length) > REWRITES_AT_ONCE
  if (!isBehind) yield* rewriteByDefault(db, (yield* nodesWithIds(db, touched)).filter(isByDefault))
  return { newSummaryIds, isBehind } satisfies LateInsert
})

/** Writes the default's stale summaries again, in one transaction. */
export const catchUp = (db: Namespace): Query<void> =>
  exclusively(
    db,
    Effect.fnUntraced(function* () {
      const summaries = yield* allSummaries(db)
      yield* rewriteByDefault(
        db,
        summaries.filter((summary) => summary.stale && isByDefault(summary)),
      )
    }),
  )
