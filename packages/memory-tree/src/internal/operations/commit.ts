import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { LeafStatus } from "forkleaf/archivist"
import { saveLinks } from "../sql/bookmarkRows.ts"
import { leavesOfChunks, saveChunkIds } from "../sql/leafRows.ts"
import { exclusively, type Namespace, type Query } from "../sql/Namespace.ts"
import { leavesOfSessions, nodesWithKeys, waitingIn } from "../sql/nodeRows.ts"
import { settingsOf } from "../sql/privacyRows.ts"
import { planCommit } from "../tree/commitPlan.ts"
import type { SessionSnapshot } from "../tree/leaves.ts"
import { idsOf } from "../tree/lineage.ts"
import { openingOf } from "../tree/madeIds.ts"
import { groupsToSeal, lateLeaves } from "../tree/sealing.ts"
import { importTombstones } from "./forget.ts"
import { judge } from "./gate.ts"
import { type LateInsert, insertLate } from "./lateInsert.ts"
import { readLeaves, removeLeaves, writeLeaves } from "./leaves.ts"
import { importRules } from "./rules.ts"

/** What became of one copy. */
export interface Committed {
  readonly status: LeafStatus
  /** Set for the last copy of a commit in each tree where leaves joined a sealed period. */
  readonly inserted?: LateInsert | undefined
  /** Set for the last copy of a commit in each tree that has a full buffer. Its caller seals that tree. */
  readonly toSeal?: { readonly project: string | undefined } | undefined
}

/** The stored leaves that these copies may change: their own, and those that hold them under another id. */
const storedFor = Effect.fnUntraced(function* (db: Namespace, copies: ReadonlyArray<SessionSnapshot>) {
  const named = yield* leavesOfSessions(db, [
    ...idsOf(copies),
    ...copies.flatMap(({ log }) => log?.formerSessionId ?? []),
  ])
  const isNamed = new Set(named.map(({ sessionId }) => sessionId))
  const newcomers = copies.filter(({ sessionId }) => !isNamed.has(sessionId))
  const openings = yield* leavesOfChunks(
    db,
    newcomers.flatMap((copy) => openingOf(copy) ?? []),
  )
  const alike = (yield* nodesWithKeys(db, [...openings.values()])).filter(({ sessionId }) => !isNamed.has(sessionId))
  return { leaves: yield* readLeaves(db, [...named, ...alike]), openings }
})

/** Inserts a tree's late leaves, and says whether it has a buffer to seal. */
const tend = Effect.fnUntraced(function* (
  db: Namespace,
  project: string | undefined,
  nextKey: () => number,
  now: number,
) {
  const frontier = yield* waitingIn(db, project)
  const late = lateLeaves(frontier)
  const inserted = late.length > 0 ? yield* insertLate(db, project, late, nextKey) : undefined
  const isDue = groupsToSeal(inserted ? yield* waitingIn(db, project) : frontier, "none", now).length > 0
  return { inserted, toSeal: isDue ? { project } : undefined }
})

const storeSessions = Effect.fnUntraced(function* (
  db: Namespace,
  given: ReadonlyArray<SessionSnapshot>,
  nextKey: () => number,
) {
  const now = yield* Clock.currentTimeMillis
  const verdicts = yield* judge(db, given)
  const admitted = verdicts.filter((verdict) => typeof verdict !== "string")
  const stored = yield* storedFor(db, admitted)

  const { upgradedAtKey } = yield* settingsOf(db)
  const plan = planCommit(verdicts, stored, { nextKey, now, upgradedAtKey })
  yield* writeLeaves(db, plan.changed, stored.leaves, nextKey)
  yield* saveChunkIds(db, plan.chunkIds)
  yield* removeLeaves(db, plan.emptied)
  yield* saveLinks(db, plan.links)
  if (plan.changed.some((leaf) => leaf.isRedacted)) yield* db.scrubOnClose

  const results: Array<Committed> = plan.outcomes.map(({ status }) => ({ status }))
  const lastInTree = new Map<string | undefined, readonly [index: number, status: LeafStatus]>()
  for (const [index, { leaf, status }] of plan.outcomes.entries()) {
    if (leaf !== undefined) lastInTree.set(leaf.node.project, [index, status])
  }
  for (const [project, [index, status]] of lastInTree)
    results[index] = { status, ...(yield* tend(db, project, nextKey, now)) }
  return results
})

const kindOf = ({ rules, forgotten, turns }: SessionSnapshot): "rules" | "tombstone" | "session" => {
  if (forgotten) return "tombstone"
  return rules !== undefined && turns.length === 0 ? "rules" : "session"
}

const storeAlike = Effect.fnUntraced(function* (
  db: Namespace,
  copies: Arr.NonEmptyReadonlyArray<SessionSnapshot>,
  nextKey: () => number,
) {
  switch (kindOf(copies[0])) {
    case "session":
      return yield* storeSessions(db, copies, nextKey)
    case "tombstone":
      return (yield* importTombstones(db, copies)).map((isTaken): Committed => ({
        status: isTaken ? "forgotten" : "unchanged",
      }))
    case "rules":
      for (const { rules = {} } of copies) yield* importRules(db, rules, nextKey)
      return copies.map((): Committed => ({ status: "empty" }))
  }
})

/** Stores copies of sessions, and an export's tombstones and rules, in their order and in one transaction. */
export const commit = (
  db: Namespace,
  given: Arr.NonEmptyReadonlyArray<SessionSnapshot>,
): Query<ReadonlyArray<Committed>> =>
  exclusively(db, (nextKey) => {
    const runs = Arr.groupWith(given, (a, b) => kindOf(a) === kindOf(b))
    return Effect.map(
      Effect.forEach(runs, (run) => storeAlike(db, run, nextKey)),
      (results) => results.flat(),
    )
  })
