import * as Effect from "effect/Effect"
import type { ForgetReport } from "../../domain/reports.ts"
import { deleteBookmarks } from "../sql/bookmarkRows.ts"
import { allLinks } from "../sql/linkRows.ts"
import { deleteEverything, exclusively, type Namespace, type Query, snapshot } from "../sql/Namespace.ts"
import { allNodes, leavesOfSessions } from "../sql/nodeRows.ts"
import { allTombstones, deleteTombstones, saveTombstones, tombstonesOf } from "../sql/tombstoneRows.ts"
import { descendantsOf, distinctKin, familyOf, type Kin } from "../tree/lineage.ts"
import { kinOf, type Node, type Tombstone } from "../tree/Node.ts"
import { findNode } from "./browse.ts"
import { removeLeaves } from "./leaves.ts"

/** Every session that is known of, whether it is among these nodes, already forgotten, or never spoke. */
const allKin = Effect.fnUntraced(function* (db: Namespace, nodes: ReadonlyArray<Node>) {
  return distinctKin([...kinOf(nodes), ...(yield* allTombstones(db)), ...(yield* allLinks(db))])
})

/** A session and its sub-agents, however deep. */
const family = Effect.fnUntraced(function* (db: Namespace, sessionId: string) {
  return familyOf(sessionId, yield* allKin(db, yield* allNodes(db)))
})

/** A project's sessions and their sub-agents, wherever those worked. */
const projectFamilies = Effect.fnUntraced(function* (db: Namespace, project: string) {
  const nodes = yield* allNodes(db)
  const own = kinOf(nodes.filter((node) => node.project === project))
  return distinctKin([...own, ...descendantsOf(own, yield* allKin(db, nodes))])
})

const idsOf = (sessions: ReadonlyArray<Kin>): ReadonlyArray<string> => sessions.map((kin) => kin.sessionId)

/** Erases the sessions that `choose` gives, and leaves a tombstone for each. */
const erase = Effect.fnUntraced(function* (db: Namespace, choose: Query<ReadonlyArray<Kin>>) {
  const sessionIds = yield* exclusively(
    db,
    Effect.fnUntraced(function* () {
      const members = yield* choose
      const leaves = yield* leavesOfSessions(db, idsOf(members))
      yield* saveTombstones(db, members)
      yield* removeLeaves(db, leaves)
      return idsOf(kinOf(leaves))
    }),
  )
  return { sessionIds, erased: yield* db.scrub }
})

/** Erases a session and its descendants. */
export const forget = (db: Namespace, id: string): Query<ForgetReport> =>
  erase(
    db,
    Effect.flatMap(findNode(db, id), (node) => family(db, node?.sessionId ?? id)),
  )

/** Erases a project's sessions and their descendants, or only says which those are. */
export const forgetProject = Effect.fnUntraced(function* (db: Namespace, project: string, isDryRun: boolean) {
  if (!isDryRun) return yield* erase(db, projectFamilies(db, project))
  const storedMembers = Effect.flatMap(projectFamilies(db, project), (members) => leavesOfSessions(db, idsOf(members)))
  return { sessionIds: idsOf(kinOf(yield* snapshot(db, storedMembers))), erased: false }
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
