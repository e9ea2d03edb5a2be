import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Options, optionalSwitch, optionalText } from "#core/input/decode"
import type { ForgetReport } from "../../domain/reports.ts"
import { allLinks, deleteBookmarks } from "../sql/bookmarkRows.ts"
import { textOf } from "../sql/leafRows.ts"
import { deleteEverything, exclusively, type Namespace, type Query, snapshot } from "../sql/Namespace.ts"
import { allNodes, leavesOfSessions } from "../sql/nodeRows.ts"
import { idsStartingWith } from "../sql/sessionRows.ts"
import { allTombstones, deleteTombstones, saveTombstones, tombstonesOf } from "../sql/tombstoneRows.ts"
import { descendantsOf, distinctLinks, familyOf, idsOf, type ParentLink } from "../tree/lineage.ts"
import { fingerprintOf, hashIn } from "../tree/madeIds.ts"
import { parentLinksOf, type Node, type Tombstone } from "../tree/Node.ts"
import { findNode } from "./browse.ts"
import { removeLeaves } from "./leaves.ts"
import { withCurrentName } from "./projects.ts"

/** Every session that is known of, whether it is among these nodes, already forgotten, or never spoke. */
const allKnownSessions = Effect.fnUntraced(function* (db: Namespace, nodes: ReadonlyArray<Node>) {
  return distinctLinks([...parentLinksOf(nodes), ...(yield* allTombstones(db)), ...(yield* allLinks(db))])
})

/** A session and its sub-agents, however deep. */
const family = Effect.fnUntraced(function* (db: Namespace, sessionId: string) {
  return familyOf(sessionId, yield* allKnownSessions(db, yield* allNodes(db)))
})

/** A project's sessions and their sub-agents, wherever those worked. */
const projectFamilies = Effect.fnUntraced(function* (db: Namespace, project: string) {
  const nodes = yield* allNodes(db)
  const own = parentLinksOf(nodes.filter((node) => node.project === project))
  return distinctLinks([...own, ...descendantsOf(own, yield* allKnownSessions(db, nodes))])
})

/** The tombstones of those of these leaves whose id was made from their words. */
const fingerprinted = Effect.fnUntraced(function* (db: Namespace, leaves: ReadonlyArray<Node>) {
  const tombstones: Array<Tombstone> = []
  for (const { key, sessionId = "", parentSessionId } of leaves) {
    if (hashIn(sessionId) === undefined) continue
    // A damaged session must still be forgettable.
    const { turns } = yield* Effect.catchTag(textOf(db, key), "StoreError", () => Effect.succeed({ turns: [] }))
    tombstones.push({ sessionId, parentSessionId, fingerprint: fingerprintOf({ sessionId, turns }) })
  }
  return tombstones
})

/** Erases the sessions that `choose` gives, and leaves a tombstone for each. */
const erase = Effect.fnUntraced(function* (db: Namespace, choose: Query<ReadonlyArray<ParentLink>>) {
  const sessionIds = yield* exclusively(
    db,
    Effect.fnUntraced(function* () {
      const members = yield* choose
      const leaves = yield* leavesOfSessions(db, idsOf(members))
      yield* saveTombstones(db, yield* fingerprinted(db, leaves))
      yield* saveTombstones(db, members)
      yield* removeLeaves(db, leaves)
      return idsOf(parentLinksOf(leaves))
    }),
  )
  return { sessionIds, erased: yield* db.scrub }
})

/** The family of the session that has this id. None, if it is only the start of other ids, and so most likely a typo. */
const familyMeantBy = Effect.fnUntraced(function* (db: Namespace, id: string) {
  const members = yield* family(db, (yield* findNode(db, id))?.sessionId ?? id)
  const hasWords = (yield* leavesOfSessions(db, idsOf(members))).length > 0
  return hasWords || id === "" || (yield* idsStartingWith(db, id)).length === 0 ? members : []
})

/** Erases a session and its descendants. */
export const forget = (db: Namespace, id: string): Query<ForgetReport> => erase(db, familyMeantBy(db, id))

export const ForgetProjectInput = Schema.Struct({
  project: Schema.String,
  options: Options({ dryRun: optionalSwitch }),
})

/** Erases a project's sessions and their descendants, or only says which those are. */
export const forgetProject = Effect.fnUntraced(function* (db: Namespace, given: typeof ForgetProjectInput.Type) {
  const { project, options } = yield* withCurrentName(db, given)
  if (!options.dryRun) return yield* erase(db, projectFamilies(db, project))
  const storedMembers = Effect.flatMap(projectFamilies(db, project), (members) => leavesOfSessions(db, idsOf(members)))
  return { sessionIds: idsOf(parentLinksOf(yield* snapshot(db, storedMembers))), erased: false }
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

/** Stores each tombstone whose session is not stored, and says which those were. It runs inside a transaction. */
export const importTombstones = Effect.fnUntraced(function* (db: Namespace, tombstones: ReadonlyArray<Tombstone>) {
  const stored = new Set(idsOf(parentLinksOf(yield* leavesOfSessions(db, idsOf(tombstones)))))
  const isAbsent = ({ sessionId }: Tombstone): boolean => !stored.has(sessionId)
  yield* saveTombstones(db, tombstones.filter(isAbsent))
  return tombstones.map(isAbsent)
})

export const TombstoneInput = Options({
  sessionId: Schema.String,
  parentSessionId: optionalText,
  fingerprint: optionalText,
})

/** Stores one tombstone, in a transaction of its own. */
export const importTombstone = (db: Namespace, tombstone: Tombstone): Query<boolean> =>
  exclusively(db, () => Effect.map(importTombstones(db, [tombstone]), (taken) => taken.includes(true)))

/** Deletes every row of a tenant. */
export const eraseNamespace = Effect.fnUntraced(function* (db: Namespace) {
  yield* exclusively(db, () => deleteEverything(db))
  return { erased: yield* db.scrub }
})
