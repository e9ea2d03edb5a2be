import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { LeafStatus } from "forkleaf/archivist"
import { saveChunkIds } from "../sql/leafRows.ts"
import { allLinks, saveLinks } from "../sql/linkRows.ts"
import { exclusively, type Namespace, type Query } from "../sql/Namespace.ts"
import { leavesOfSessions, waitingIn } from "../sql/nodeRows.ts"
import { allSecretPrints } from "../sql/privacyRows.ts"
import { allTombstones, saveTombstones, tombstonesOf } from "../sql/tombstoneRows.ts"
import { planCommit, type Stored } from "../tree/commitPlan.ts"
import { type Copy, hiddenInCopy } from "../tree/leaves.ts"
import { eldersOf } from "../tree/lineage.ts"
import { groupsToSeal, lateLeaves } from "../tree/sealing.ts"
import { hideSecrets } from "../tree/secrets.ts"
import { type Filed, fileLate } from "./filing.ts"
import { readLeaves, removeLeaves, writeLeaves } from "./leaves.ts"

/** What became of one copy. */
export interface Committed {
  readonly status: LeafStatus
  /** Set for the last copy of a commit in each tree where leaves joined a sealed period. */
  readonly filed?: Filed | undefined
  /** Set for the last copy of a commit in each tree that has a full buffer. Its caller seals that tree. */
  readonly toSeal?: { readonly project: string | undefined } | undefined
}

/** The copies without the secrets that `redact` has removed. */
const withoutSecrets = Effect.fnUntraced(function* (db: Namespace, copies: ReadonlyArray<Copy>) {
  const prints = yield* allSecretPrints(db)
  return prints.length === 0 ? copies : copies.map((copy) => hiddenInCopy(copy, (text) => hideSecrets(prints, text)))
})

/** The tombstones that could keep these copies out, and the links that lead up to them. */
const forgottenAbove = Effect.fnUntraced(function* (
  db: Namespace,
  copies: ReadonlyArray<Copy>,
  leaves: Stored["leaves"],
) {
  const hasNewSubAgent = copies.some((copy) => !leaves.has(copy.sessionId) && eldersOf(copy).length > 0)
  const sessionIds = copies.map((copy) => copy.sessionId)
  const forgotten = yield* hasNewSubAgent ? allTombstones(db) : tombstonesOf(db, sessionIds)
  return { forgotten, links: hasNewSubAgent && forgotten.length > 0 ? yield* allLinks(db) : [] }
})

/** Files a tree's late leaves, and says whether it has a buffer to seal. */
const tend = Effect.fnUntraced(function* (
  db: Namespace,
  project: string | undefined,
  nextKey: () => number,
  now: number,
) {
  const frontier = yield* waitingIn(db, project)
  const late = lateLeaves(frontier)
  const filed = late.length > 0 ? yield* fileLate(db, project, late, nextKey) : undefined
  const isDue = groupsToSeal(filed ? yield* waitingIn(db, project) : frontier, "none", now).length > 0
  return { filed, toSeal: isDue ? { project } : undefined }
})

/** Stores copies of sessions, with their index, in one transaction. */
export const commit = (db: Namespace, given: ReadonlyArray<Copy>): Query<ReadonlyArray<Committed>> =>
  exclusively(
    db,
    Effect.fnUntraced(function* (nextKey) {
      const now = yield* Clock.currentTimeMillis
      const copies = yield* withoutSecrets(db, given)
      const sessionIds = copies.map((copy) => copy.sessionId)
      const stored = yield* readLeaves(db, yield* leavesOfSessions(db, sessionIds))
      const leaves = new Map(stored.map((leaf) => [leaf.node.sessionId, leaf]))

      const plan = planCommit(copies, { leaves, ...(yield* forgottenAbove(db, copies, leaves)) }, { nextKey, now })
      yield* writeLeaves(db, plan.changed, stored, nextKey)
      yield* saveChunkIds(db, plan.chunkIds)
      yield* removeLeaves(db, plan.emptied)
      yield* saveTombstones(db, plan.tombstones)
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
    }),
  )
