import * as Effect from "effect/Effect"
import { deleteBookmarks } from "../sql/bookmarkRows.ts"
import { deleteLeafRows } from "../sql/leafRows.ts"
import { allLinks } from "../sql/linkRows.ts"
import { deleteEverything, exclusively, type Namespace, type Query } from "../sql/Namespace.ts"
import { allNodes, deleteNodes, leavesOfSessions } from "../sql/nodeRows.ts"
import { allTombstones, deleteTombstones, saveTombstones, tombstonesOf } from "../sql/tombstoneRows.ts"
import { distinctKin, familyOf, type Kin } from "../tree/lineage.ts"
import { kinOf, type Tombstone } from "../tree/Node.ts"
import { findNode } from "./browse.ts"
import { removeFromIndex } from "./indexing.ts"
import { rewriteAbove } from "./summaries.ts"

/** A session and its sub-agents, however deep, whether they are stored, already forgotten, or never spoke. */
const family = Effect.fnUntraced(function* (db: Namespace, sessionId: string) {
  const known = [...kinOf(yield* allNodes(db)), ...(yield* allTombstones(db)), ...(yield* allLinks(db))]
  return familyOf(sessionId, distinctKin(known))
})

const idsOf = (sessions: ReadonlyArray<Kin>): ReadonlyArray<string> => sessions.map((kin) => kin.sessionId)

/** Erases a session and its descendants, and leaves a tombstone for each. */
export const forget = Effect.fnUntraced(function* (db: Namespace, id: string) {
  const sessionIds = yield* exclusively(
    db,
    Effect.fnUntraced(function* () {
      const sessionId = (yield* findNode(db, id))?.sessionId ?? id
      const members = yield* family(db, sessionId)
      const leaves = yield* leavesOfSessions(db, idsOf(members))
      const keys = leaves.map((leaf) => leaf.key)
      yield* saveTombstones(db, members)
      yield* deleteNodes(db, leaves)
      yield* deleteLeafRows(db, keys)
      yield* removeFromIndex(db, new Set(keys))
      yield* rewriteAbove(db, leaves)
      return idsOf(kinOf(leaves))
    }),
  )
  return { sessionIds, erased: yield* db.scrub }
})

/** Lifts the tombstones of a session and its descendants. */
export const unforget = (db: Namespace, sessionId: string): Query<{ readonly sessionIds: ReadonlyArray<string> }> =>
  exclusively(
    db,
    Effect.fnUntraced(function* () {
      const sessionIds = idsOf(yield* tombstonesOf(db, idsOf(yield* family(db, sessionId))))
      yield* deleteTombstones(db, sessionIds)
      // Sources that were read while it was forgotten have to be read again.
      if (sessionIds.length > 0) yield* deleteBookmarks(db)
      return { sessionIds }
    }),
  )

/** Stores a tombstone, unless its session is stored. Says whether it did. */
export const importTombstone = (db: Namespace, tombstone: Tombstone): Query<boolean> =>
  exclusively(
    db,
    Effect.fnUntraced(function* () {
      const isAbsent = (yield* leavesOfSessions(db, [tombstone.sessionId])).length === 0
      if (isAbsent) yield* saveTombstones(db, [tombstone])
      return isAbsent
    }),
  )

/** Deletes every row of a tenant. */
export const eraseNamespace = Effect.fnUntraced(function* (db: Namespace) {
  yield* exclusively(db, () => deleteEverything(db))
  return { erased: yield* db.scrub }
})
