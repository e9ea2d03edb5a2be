import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import type { SqlError } from "effect/sql/SqlError"
import * as Stream from "effect/Stream"
import type { Conversation } from "forkleaf/core"
import type { StoreError } from "../../domain/errors.ts"
import { partsOf } from "../sql/leafRows.ts"
import { allLinks } from "../sql/linkRows.ts"
import type { Namespace } from "../sql/Namespace.ts"
import { allNodes } from "../sql/nodeRows.ts"
import { allTombstones } from "../sql/tombstoneRows.ts"
import { inBatches } from "../tree/leaves.ts"
import { linksAbove } from "../tree/lineage.ts"
import { kinOf, type Node } from "../tree/Node.ts"
import { fromParts, type LeafText } from "../tree/parts.ts"
import { toTurn } from "../tree/StoredTurn.ts"

const toConversation = (
  { sessionId = "", project, source, parentSessionId, endedAt }: Node,
  { title, turns }: LeafText,
): Conversation => ({
  sessionId,
  ...(project !== undefined && { project }),
  ...(title !== "" && { title }),
  ...(source !== undefined && { source }),
  ...(parentSessionId !== undefined && { parentSessionId }),
  ...(turns.at(-1)?.time === undefined && { timestamp: DateTime.makeUnsafe(endedAt) }),
  turns: turns.map(toTurn),
})

/** Sessions with no turns that join a stored one to its ancestors, so that `forget` reaches as far in the copy. */
const silentSessions = Effect.fnUntraced(function* (db: Namespace) {
  const links = yield* allLinks(db)
  const stored = links.length === 0 ? [] : kinOf(yield* allNodes(db))
  return linksAbove(stored, links).map((link): Conversation => ({ ...link, turns: [] }))
})

/** Sessions in the order of their arrival, then tombstones. No transaction stays open, so a slow reader delays no one. */
export const exportAll = (db: Namespace): Stream.Stream<Conversation, SqlError | StoreError> => {
  const sessions = Stream.fromArrayEffect(Effect.map(allNodes(db), inBatches)).pipe(
    Stream.mapEffect((leaves) =>
      Effect.map(
        partsOf(
          db,
          leaves.map((leaf) => leaf.key),
        ),
        (parts) =>
          leaves
            .filter((leaf) => parts.has(leaf.key))
            .map((leaf) => toConversation(leaf, fromParts(parts.get(leaf.key) ?? []))),
      ),
    ),
    Stream.flattenIterable,
  )
  const tombstones = Stream.map(Stream.fromArrayEffect(allTombstones(db)), ({ sessionId, parentSessionId }) => ({
    sessionId,
    ...(parentSessionId !== undefined && { parentSessionId }),
    forgotten: true,
    turns: [],
  }))
  return sessions.pipe(Stream.concat(Stream.fromArrayEffect(silentSessions(db))), Stream.concat(tombstones))
}
