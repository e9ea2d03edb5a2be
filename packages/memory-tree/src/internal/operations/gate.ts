// Every way into the memory ends in `commit`, and `commit` asks here first, in the transaction that writes. So once
// `forget`, `redact` or `exclude` has returned, no writer can store what it keeps out, however long that has been running.
import * as Effect from "effect/Effect"
import { allLinks } from "../sql/bookmarkRows.ts"
import { footprintsOf } from "../sql/footprintRows.ts"
import type { Namespace } from "../sql/Namespace.ts"
import { allNodes, leavesOfSessions } from "../sql/nodeRows.ts"
import { allSecretPrints, exclusionsInFull, saveKeptOut, settingsOf } from "../sql/privacyRows.ts"
import { allTombstones, saveTombstones, tombstonesOf } from "../sql/tombstoneRows.ts"
import { newlyKeptOut, type Suspect } from "../tree/exclusion.ts"
import { type SessionSnapshot, hiddenInCopy } from "../tree/leaves.ts"
import { descendantsOf, distinctLinks, ancestorIdsOf, idsOf, type ParentLink } from "../tree/lineage.ts"
import { hashIn, isAnyOf } from "../tree/madeIds.ts"
import { isSubAgent, keysOf, parentLinksOf, type Node } from "../tree/Node.ts"
import { currentName, type Names, projectOfPlace } from "../tree/projects.ts"
import { hideSecrets } from "../tree/secrets.ts"
import { removeLeaves } from "./leaves.ts"
import { learnPlaces } from "./projects.ts"

/** A copy as it may be stored, or why it may not. */
export type Verdict = SessionSnapshot | "forgotten" | "excluded"

/** A session may come after its descendants, which nothing tied to it until then. Those that are `chosen` go now. */
const removeBelow = Effect.fnUntraced(function* (
  db: Namespace,
  latecomers: ReadonlyArray<ParentLink>,
  isChosen: (leaf: Node) => boolean,
) {
  if (latecomers.length === 0) return []
  const nodes = yield* allNodes(db)
  const below = new Set(idsOf(descendantsOf(latecomers, [...parentLinksOf(nodes), ...(yield* allLinks(db))])))
  const leaves = nodes.filter((node) => below.has(node.sessionId ?? "") && isChosen(node))
  yield* removeLeaves(db, leaves)
  if (leaves.length > 0) yield* db.scrubOnClose
  return parentLinksOf(leaves)
})

/** The ids that have a tombstone. A newcomer that descends from one, or is one under another name, gets its own. */
const forgottenAmong = Effect.fnUntraced(function* (db: Namespace, newcomers: ReadonlyArray<SessionSnapshot>) {
  const mayBeTied = newcomers.some((copy) => ancestorIdsOf(copy).length > 0 || hashIn(copy.sessionId) !== undefined)
  const tombstones = yield* mayBeTied ? allTombstones(db) : tombstonesOf(db, idsOf(newcomers))
  const forgotten = new Set(idsOf(tombstones))
  if (!mayBeTied || tombstones.length === 0) return forgotten

  const descendants = descendantsOf(tombstones, distinctLinks([...newcomers, ...(yield* allLinks(db))]))
  const stored = new Set(idsOf(parentLinksOf(yield* leavesOfSessions(db, idsOf(descendants)))))
  const tied = descendants.filter(({ sessionId }) => !forgotten.has(sessionId) && !stored.has(sessionId))
  const removed = yield* removeBelow(db, tied, () => true)
  yield* saveTombstones(db, [...tied, ...removed])
  // These get no tombstone, so that lifting the one that they match lets them in.
  const renamed = newcomers.filter(isAnyOf(tombstones))
  return new Set([...forgotten, ...idsOf([...tied, ...removed, ...renamed])])
})

/** The stored selves and ancestors of these sessions. A rule that came after them covers what they gain since. */
const storedSuspects = Effect.fnUntraced(function* (db: Namespace, sessions: ReadonlyArray<ParentLink>) {
  const leaves = yield* leavesOfSessions(db, [...new Set([...idsOf(sessions), ...sessions.flatMap(ancestorIdsOf)])])
  const footprints = yield* footprintsOf(db, keysOf(leaves))
  return leaves.map((leaf): Suspect => ({
    ...leaf,
    sessionId: leaf.sessionId ?? "",
    footprint: footprints.get(leaf.key),
  }))
})

/** The ids that a rule of `exclude` keeps out. Each is noted, so that its sub-agents stay out wherever they work. */
const excludedAmong = Effect.fnUntraced(function* (
  db: Namespace,
  copies: ReadonlyArray<SessionSnapshot>,
  names: Names,
) {
  const exclusions = yield* exclusionsInFull(db)
  const excluded = new Set(exclusions.flatMap(({ keptOut }) => idsOf(keptOut)))
  if (exclusions.length === 0) return excluded

  const stored = yield* storedSuspects(db, copies)
  const suspects = [...copies, ...stored, ...(yield* allLinks(db))]
  const added = exclusions.map((each) => ({ rule: each.rule, keptOut: newlyKeptOut(each, names, suspects) }))
  yield* saveKeptOut(db, added)
  const keptOut = added.flatMap((each) => each.keptOut)
  const isStored = new Set(idsOf(stored))
  const latecomers = keptOut.filter(({ sessionId }) => !isStored.has(sessionId))
  const removed = yield* removeBelow(db, latecomers, isSubAgent)
  return new Set([...excluded, ...idsOf([...keptOut, ...removed])])
})

/** The present name of a copy's project. One that the caller chose is not the business of the place. */
const projectOf = (names: Names, { project, places: [first] = [] }: SessionSnapshot): string | undefined =>
  project && (first?.project === project ? projectOfPlace(names, first) : currentName(names, project))

/** For each copy: that it stays out, or what of it may be stored, and under which project. */
export const judge = Effect.fnUntraced(function* (db: Namespace, given: ReadonlyArray<SessionSnapshot>) {
  const names = yield* learnPlaces(db, given)
  const named = given.map((copy): SessionSnapshot => ({ ...copy, project: projectOf(names, copy) }))
  const excluded = yield* excludedAmong(db, named, names)

  const prints = yield* allSecretPrints(db)
  const { keepFootprint } = yield* settingsOf(db)
  const bare = keepFootprint ? named : named.map((copy) => ({ ...copy, footprint: undefined }))
  const copies =
    prints.length === 0 ? bare : bare.map((copy) => hiddenInCopy(copy, (text) => hideSecrets(prints, text)))

  // A session may have been forgotten before a secret in it was removed, or after.
  const states = copies === bare ? copies : [...bare, ...copies]
  const stored = new Set(idsOf(parentLinksOf(yield* leavesOfSessions(db, idsOf(copies)))))
  const newcomers = states.filter(({ sessionId }) => !stored.has(sessionId))
  const forgotten = yield* forgottenAmong(db, newcomers)

  return copies.map((copy): Verdict => {
    if (forgotten.has(copy.sessionId)) return "forgotten"
    return excluded.has(copy.sessionId) ? "excluded" : copy
  })
})
