// Each step reads, summarises with no transaction open, then writes if what it read still holds. So a slow model
// blocks no one, and of two processes that seal the same buffer only one succeeds.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Options, optionalSwitch } from "#core/input/decode"
import { extractive, type Summariser, SummariserError } from "../../domain/Summariser.ts"
import { exclusively, type Namespace, snapshot } from "../sql/Namespace.ts"
import {
  adopt,
  allNodes,
  allSummaries,
  ancestorsOf,
  childrenOf,
  deleteAllSummaries,
  markStale,
  nodesWithKeys,
  waitingIn,
  wholeFrontier,
} from "../sql/nodeRows.ts"
import { describeLeaf, inBatches } from "../tree/leaves.ts"
import { keysOf, type Node } from "../tree/Node.ts"
import { blankSummary, type Flush, freshnessOf, groupsToSeal, lateLeaves } from "../tree/sealing.ts"
import { catchUp, insertLate } from "./lateInsert.ts"
import { readLeaves, writeLeaves } from "./leaves.ts"
import { makeSaveSummary, requestFor, type SaveSummary } from "./summaries.ts"

/** What a summariser writes of these children. The default is not asked: it writes from their gists, as it saves. */
const write = Effect.fnUntraced(function* (db: Namespace, summariser: Summariser, children: ReadonlyArray<Node>) {
  if (summariser === extractive) return undefined
  // A summariser may be plain JavaScript, so what it gives is checked before it is stored.
  const text: unknown = yield* summariser.summarise(yield* snapshot(db, requestFor(db, children)))
  const name: unknown = summariser.name
  if (typeof text === "string" && typeof name === "string") return { text, summariser: name }
  return yield* new SummariserError({ message: "A summariser needs a name, and its summarise must give a string." })
})

/** Puts a new summary above some nodes of the frontier, and gives its id. Nothing, if they have moved meanwhile. */
const sealGroup = Effect.fnUntraced(function* (
  db: Namespace,
  keys: ReadonlyArray<number>,
  summariser: Summariser,
  save: SaveSummary,
) {
  const children = yield* nodesWithKeys(db, keys)
  if (children.length < keys.length || children.some((child) => child.parentId !== undefined)) return undefined
  const written = yield* write(db, summariser, children)
  return yield* exclusively(
    db,
    Effect.fnUntraced(function* (nextKey) {
      const freshness = freshnessOf(children, yield* nodesWithKeys(db, keys))
      if (freshness === "unusable") return undefined
      const summary = blankSummary(children, nextKey(), yield* Clock.currentTimeMillis)
      yield* save({ ...summary, stale: freshness === "stale" }, children, written)
      yield* adopt(db, summary, children)
      return summary.id
    }),
  )
})

interface TreeToSeal {
  readonly project: string | undefined
  readonly flush: Flush
  readonly summariser: Summariser
}

/** Inserts the leaves that came while their period was being sealed, or that an earlier release left waiting. */
const insertStragglers = Effect.fnUntraced(function* (db: Namespace, project: string | undefined) {
  const findLate = Effect.map(waitingIn(db, project), lateLeaves)
  if ((yield* findLate).length === 0) return undefined
  return yield* exclusively(db, (nextKey) => Effect.flatMap(findLate, (late) => insertLate(db, project, late, nextKey)))
})

/** Seals one tree's due buffers, level upon level. `onSealed` hears of each summary, even if a later one fails. */
export const sealTree = Effect.fnUntraced(function* (
  db: Namespace,
  { project, flush, summariser }: TreeToSeal,
  onSealed: (id: string) => void,
) {
  const now = yield* Clock.currentTimeMillis
  const save = makeSaveSummary(db)
  while (true) {
    const inserted = yield* insertStragglers(db, project)
    inserted?.newSummaryIds.forEach((id) => onSealed(id))
    if (inserted?.isBehind) yield* catchUp(db)

    const groups = groupsToSeal(yield* waitingIn(db, project), flush, now)
    if (groups.length === 0) return
    for (const group of groups) {
      const id = yield* sealGroup(db, keysOf(group), summariser, save)
      if (id === undefined) break
      onSealed(id)
    }
  }
})

/** The default rewrites only its own stale summaries. Any other also replaces the default's. */
const wantsRewrite = (summary: Node, { name }: Summariser): boolean => {
  const isDefaultsWork = summary.summariser === extractive.name
  return name === extractive.name ? isDefaultsWork && summary.stale : isDefaultsWork || summary.stale
}

/** Writes one summary's text again if it wants that, and says whether it did. */
const rewrite = Effect.fnUntraced(function* (db: Namespace, key: number, summariser: Summariser, save: SaveSummary) {
  const [summary] = yield* nodesWithKeys(db, [key])
  if (summary === undefined || !wantsRewrite(summary, summariser)) return false
  const children = yield* childrenOf(db, [summary.id])
  if (children.length === 0) return false
  const written = yield* write(db, summariser, children)
  return yield* exclusively(
    db,
    Effect.fnUntraced(function* () {
      const [current] = yield* nodesWithKeys(db, [key])
      const freshness = freshnessOf(children, yield* nodesWithKeys(db, keysOf(children)))
      if (current?.revision !== summary.revision || freshness === "unusable") return false
      yield* save({ ...current, stale: freshness === "stale" }, children, written)
      yield* markStale(db, yield* ancestorsOf(db, [current]))
      return true
    }),
  )
})

/** Discards every summary, and gives every leaf today's title and gist. Others may write between the batches. */
const startOver = Effect.fnUntraced(function* (db: Namespace) {
  yield* exclusively(db, () => deleteAllSummaries(db))
  for (const batch of inBatches(yield* allNodes(db))) {
    yield* exclusively(
      db,
      Effect.fnUntraced(function* (nextKey) {
        const stored = yield* readLeaves(db, yield* nodesWithKeys(db, keysOf(batch)))
        const retitled = stored.map((leaf) => ({ ...leaf, node: describeLeaf(leaf.node, leaf.text) }))
        yield* writeLeaves(db, retitled, stored, nextKey)
      }),
    )
  }
})

export const SealInput = Options({ force: optionalSwitch, rebuild: optionalSwitch })

/** Seals what is due in every tree, with its summaries refreshed from the bottom up. */
export const seal = Effect.fnUntraced(function* (
  db: Namespace,
  { force, rebuild }: typeof SealInput.Type,
  summariser: Summariser,
) {
  if (rebuild) yield* startOver(db)
  const projects = new Set((yield* wholeFrontier(db)).map((node) => node.project))
  const newSummaryIds: Array<string> = []
  for (const project of projects) newSummaryIds.push(...((yield* insertStragglers(db, project))?.newSummaryIds ?? []))

  const save = makeSaveSummary(db)
  const refreshedSummaryIds: Array<string> = []
  const summaries = (yield* allSummaries(db)).toSorted((a, b) => a.level - b.level)
  // A higher summary may turn stale on the way, so it is looked at again when its turn comes.
  for (const summary of summaries.filter((node) => node.level > 1 || wantsRewrite(node, summariser))) {
    if (yield* rewrite(db, summary.key, summariser, save)) refreshedSummaryIds.push(summary.id)
  }

  const flush = force ? "all" : "old"
  for (const project of projects) yield* sealTree(db, { project, flush, summariser }, (id) => newSummaryIds.push(id))
  return { newSummaryIds, refreshedSummaryIds }
})
