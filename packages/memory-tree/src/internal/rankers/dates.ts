import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { FADE_MS, mayNamePeriod, nearness, type Period, periodsIn } from "../search/period.ts"
import { nodesWithKeys } from "../sql/nodeRows.ts"
import { keysWithin } from "../sql/sessionRows.ts"
import type { Ranker, ReadRanker } from "./Ranker.ts"

const MORE_CANDIDATES = 10
const WEIGHT = 2.5

/** Favours the sessions of a time that the query names, as in "the deploy last week". */
export const byDate: ReadRanker = Effect.fnUntraced(function* (query) {
  if (!mayNamePeriod(query)) return undefined
  const chrono = yield* Effect.promise(() => import("chrono-node/en"))
  const periods = periodsIn(query, yield* Clock.currentTimeMillis, chrono)
  return periods.length === 0 ? undefined : nearTo(periods)
})

const nearTo = (periods: ReadonlyArray<Period>): Ranker => ({
  // The period's best sessions by words, which words alone may have passed over.
  candidates: Effect.fnUntraced(function* ({ db, words, isAllowed }, found) {
    const withFade = periods.map(({ from, to }) => ({ from, to: to + FADE_MS }))
    const near = yield* keysWithin(db, withFade)
    return yield* words.best(MORE_CANDIDATES, (leaf) => near.has(leaf) && isAllowed(leaf) && !found.has(leaf))
  }),

  scores: Effect.fnUntraced(function* ({ db }, candidates) {
    const leaves = yield* nodesWithKeys(db, candidates)
    return new Map(leaves.map((leaf) => [leaf.key, WEIGHT * nearness(periods, leaf)]))
  }),
})
