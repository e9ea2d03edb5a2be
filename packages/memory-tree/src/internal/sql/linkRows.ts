import * as Effect from "effect/Effect"
import type { Kin } from "../tree/lineage.ts"
import { digest } from "../tree/Node.ts"
import { escape, insertRows, type Namespace, type Query, unescape } from "./Namespace.ts"

// A link is the parent of a session that has no turns, and so no leaf to say it. `forget` needs it to reach that
// session's own sub-agents. Links share the table of bookmarks, whose own keys are plain digests.

/** The condition that tells a link's row from a bookmark's. */
export const IS_LINK = "key LIKE 'link:%'"

/** Every session that has a parent and no turns. */
export const allLinks = ({ sql, mine }: Namespace): Query<ReadonlyArray<Kin>> =>
  Effect.map(
    sql<{ name: string; value: string }>`SELECT name, value FROM forkleaf_bookmarks
      WHERE ${mine} AND ${sql.literal(IS_LINK)} ORDER BY key`,
    (rows) => rows.map((row) => ({ sessionId: unescape(row.name), parentSessionId: unescape(row.value) })),
  )

/** Records the parents of sessions that have no turns. A session's first parent stays. */
export const saveLinks = (db: Namespace, links: ReadonlyArray<Kin>): Query<void> =>
  insertRows(
    db,
    "forkleaf_bookmarks",
    links.flatMap(({ sessionId, parentSessionId }) =>
      parentSessionId === undefined
        ? []
        : { key: `link:${digest(sessionId)}`, name: escape(sessionId), value: escape(parentSessionId) },
    ),
    "ON CONFLICT DO NOTHING",
  )
