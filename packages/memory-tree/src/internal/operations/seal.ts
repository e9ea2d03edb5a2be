import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { extractive, type Summariser, SummariserError, type SummaryRequest } from "../../domain/Summariser.ts"
import { exclusively, type Namespace, snapshot } from "../sql/Namespace.ts"
import {
  adopt,
  allSummaries,
  ancestorsOf,
  childrenOf,
  markStale,
  nodesWithKeys,
  waitingIn,
  wholeFrontier,
} from "../sql/nodeRows.ts"
import { keysOf, type Node } from "../tree/Node.ts"
import { blankSummary, type Flush, freshnessOf, nextToSeal } from "../tree/sealing.ts"
import { requestFor, saveSummary } from "./summaries.ts"

// Each step reads, summarises with no transaction open, then writes if what it read still holds. So a slow model
// blocks no one, and of two processes that seal the same buffer only one succeeds.

/** A summariser may be plain JavaScript, so what it gives is checked before it is stored. */
const write = Effect.fnUntraced(function* (summariser: Summariser, request: SummaryRequest) {
  const text: unknown = yield* summariser.summarise(request)
  const name: unknown = summariser.name
  if (typeof text === "string" && typeof name === "string") return { text, summariser: name }
  return yield* new SummariserError({ message: "A summariser needs a name, and its summarise must give a string." })
})

interface TreeToSeal {
  readonly project: string | undefined
  readonly flush: Flush
  readonly summariser: Summariser
}

/** Seals one tree's due buffers, level upon level. `onSealed` hears of each summary, even if a later one fails. */
export const sealTree = Effect.fnUntraced(function* (
  db: Namespace,
  { project, flush, summariser }: TreeToSeal,
  onSealed: (id: string) => void,
) {
  const now = yield* Clock.currentTimeMillis
  const readNextBuffer = Effect.gen(function* () {
    const due = nextToSeal(yield* waitingIn(db, project), flush, now)
    const children = yield* nodesWithKeys(db, keysOf(due))
    return children.length === 0 ? undefined : { children, request: yield* requestFor(db, children) }
  })

  while (true) {
    const buffer = yield* snapshot(db, readNextBuffer)
    if (buffer === undefined) return
    const { children, request } = buffer
    const written = yield* write(summariser, request)
    const summaryId = yield* exclusively(
      db,
      Effect.fnUntraced(function* (nextKey) {
        const freshness = freshnessOf(children, yield* nodesWithKeys(db, keysOf(children)))
        if (freshness === "unusable") return undefined
        const summary = blankSummary(children, nextKey(), now)
        yield* saveSummary(db, summary, children, { ...written, stale: freshness === "stale" })
        yield* adopt(db, summary, children)
        return summary.id
      }),
    )
    if (summaryId !== undefined) onSealed(summaryId)
  }
})

/** The default rewrites only its own stale summaries. Any other also replaces the default's. */
const wantsRewrite = (summary: Node, { name }: Summariser): boolean => {
  const isDefaultsWork = summary.summariser === extractive.name
  return name === extractive.name ? isDefaultsWork && summary.stale : isDefaultsWork || summary.stale
}

/** Writes one summary's text again if it wants that, and says whether it did. */
const rewrite = Effect.fnUntraced(function* (db: Namespace, key: number, summariser: Summariser) {
  const read = yield* snapshot(
    db,
    Effect.gen(function* () {
      const [summary] = yield* nodesWithKeys(db, [key])
      if (summary === undefined || !wantsRewrite(summary, summariser)) return undefined
      const children = yield* childrenOf(db, [summary.id])
      return children.length === 0 ? undefined : { summary, children, request: yield* requestFor(db, children) }
    }),
  )
  if (read === undefined) return false
  const written = yield* write(summariser, read.request)
  return yield* exclusively(
    db,
    Effect.fnUntraced(function* () {
      const [summary] = yield* nodesWithKeys(db, [key])
      const freshness = freshnessOf(read.children, yield* nodesWithKeys(db, keysOf(read.children)))
      if (summary?.revision !== read.summary.revision || freshness === "unusable") return false
      yield* saveSummary(db, summary, read.children, { ...written, stale: freshness === "stale" })
      yield* markStale(db, yield* ancestorsOf(db, [summary]))
      return true
    }),
  )
})

/** Refreshes summaries from the bottom up, then seals what is due in every tree. */
export const sealAll = Effect.fnUntraced(function* (db: Namespace, flush: Flush, summariser: Summariser) {
  const refreshedSummaryIds: Array<string> = []
  const summaries = (yield* allSummaries(db)).toSorted((a, b) => a.level - b.level)
  // A higher summary may turn stale on the way, so it is looked at again when its turn comes.
  for (const summary of summaries.filter((node) => node.level > 1 || wantsRewrite(node, summariser))) {
    if (yield* rewrite(db, summary.key, summariser)) refreshedSummaryIds.push(summary.id)
  }
  const newSummaryIds: Array<string> = []
  for (const project of new Set((yield* wholeFrontier(db)).map((node) => node.project))) {
    yield* sealTree(db, { project, flush, summariser }, (id) => newSummaryIds.push(id))
  }
  return { newSummaryIds, refreshedSummaryIds }
})
