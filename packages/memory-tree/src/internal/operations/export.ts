import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import type { SqlError } from "effect/sql/SqlError"
import * as Stream from "effect/Stream"
import type { Conversation, MemoryRules } from "forkleaf/core"
import type { StoreError } from "../../domain/errors.ts"
import { allLinks } from "../sql/bookmarkRows.ts"
import type { Namespace, Query } from "../sql/Namespace.ts"
import { allNodes } from "../sql/nodeRows.ts"
import { allTombstones } from "../sql/tombstoneRows.ts"
import { inBatches, type Leaf } from "../tree/leaves.ts"
import { linksAbove } from "../tree/lineage.ts"
import { parentLinksOf } from "../tree/Node.ts"
import { toTurn } from "../tree/StoredTurn.ts"
import { readLeaves } from "./leaves.ts"
import { rulesAfter, rulesBefore } from "./rules.ts"

const toConversation = ({
  node: { sessionId = "", project, source, parentSessionId, endedAt },
  text: { title, turns },
  footprint,
}: Leaf): Conversation => ({
  sessionId,
  ...(project !== undefined && { project }),
  ...(title !== "" && { title }),
  ...(source !== undefined && { source }),
  ...(parentSessionId !== undefined && { parentSessionId }),
  ...(footprint !== undefined && { footprint }),
  ...(turns.at(-1)?.time === undefined && { timestamp: DateTime.makeUnsafe(endedAt) }),
  turns: turns.map(toTurn),
})

/** Sessions with no turns that join a stored one to its ancestors, so that `forget` reaches as far in the copy. */
const silentSessions = Effect.fnUntraced(function* (db: Namespace) {
  const links = yield* allLinks(db)
  const stored = links.length === 0 ? [] : parentLinksOf(yield* allNodes(db))
  return linksAbove(stored, links).map((link): Conversation => ({ ...link, turns: [] }))
})

const lineOf = (query: Query<MemoryRules>): Stream.Stream<Conversation, SqlError | StoreError> =>
  Stream.fromEffect(query).pipe(
    Stream.filter((rules) => Object.keys(rules).length > 0),
    Stream.map((rules) => ({ sessionId: "", rules, turns: [] })),
  )

/** Sessions in the order of their arrival, then tombstones, between two lines of rules. No transaction stays open, so a slow reader delays no one. */
export const exportAll = (db: Namespace): Stream.Stream<Conversation, SqlError | StoreError> => {
  const sessions = Stream.fromArrayEffect(Effect.map(allNodes(db), inBatches)).pipe(
    Stream.mapEffect((nodes) => readLeaves(db, nodes)),
    Stream.flattenIterable,
    // One that was forgotten since the nodes were read has no turns.
    Stream.filter((leaf) => leaf.text.turns.length > 0),
    Stream.map(toConversation),
  )
  const tombstones = Stream.map(
    Stream.fromArrayEffect(allTombstones(db)),
    ({ sessionId, parentSessionId, fingerprint }): Conversation => ({
      sessionId,
      ...(parentSessionId !== undefined && { parentSessionId }),
      forgotten: true,
      ...(fingerprint !== undefined && { fingerprint }),
      turns: [],
    }),
  )
  return lineOf(rulesBefore(db)).pipe(
    Stream.concat(sessions),
    Stream.concat(Stream.fromArrayEffect(silentSessions(db))),
    Stream.concat(tombstones),
    Stream.concat(lineOf(rulesAfter(db))),
  )
}
