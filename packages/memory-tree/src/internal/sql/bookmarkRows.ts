import * as Effect from "effect/Effect"
import type { ParentLink } from "../tree/lineage.ts"
import { digest } from "../tree/Node.ts"
import { escape, insertRows, type Namespace, type Query, unescape } from "./Namespace.ts"

/** The bookmarks whose names start with `prefix`. */
export const bookmarksUnder = (
  { sql, namespaceFilter }: Namespace,
  prefix: string,
): Query<ReadonlyMap<string, string>> =>
  Effect.map(
    sql<{ name: string; value: string }>`SELECT name, value FROM forkleaf_bookmarks
      WHERE ${namespaceFilter} AND NOT ${sql.literal(IS_LINK)} AND substr(name, 1, length(${escape(prefix)})) = ${escape(prefix)}`,
    (rows) => new Map(rows.map((row) => [unescape(row.name), unescape(row.value)])),
  )

/** Adds bookmarks, each in place of any that has its name. */
export const saveBookmarks = (db: Namespace, entries: ReadonlyMap<string, string>): Query<void> =>
  insertRows(
    db,
    "forkleaf_bookmarks",
    [...entries].map(([name, value]) => ({ key: digest(name), name: escape(name), value: escape(value) })),
    "ON CONFLICT (namespace, key) DO UPDATE SET value = excluded.value",
  )

/** Deletes the bookmarks, so that all sources are read again. Those named `lasting:…` are about something else, and stay. */
export const deleteBookmarks = ({ sql, namespaceFilter }: Namespace): Query<unknown> =>
  sql`DELETE FROM forkleaf_bookmarks WHERE ${namespaceFilter} AND NOT ${sql.literal(IS_LINK)} AND substr(name, 1, 8) <> 'lasting:'`

// A link is the parent of a session that has no turns, and so no leaf to say it. `forget` needs it to reach that
// session's own sub-agents. Links share the table of bookmarks, whose own keys are plain digests.

/** The condition that tells a link's row from a bookmark's. */
const IS_LINK = "key LIKE 'link:%'"

/** Every session that has a parent and no turns. */
export const allLinks = ({ sql, namespaceFilter }: Namespace): Query<ReadonlyArray<ParentLink>> =>
  Effect.map(
    sql<{ name: string; value: string }>`SELECT name, value FROM forkleaf_bookmarks
      WHERE ${namespaceFilter} AND ${sql.literal(IS_LINK)} ORDER BY key`,
    (rows) => rows.map((row) => ({ sessionId: unescape(row.name), parentSessionId: unescape(row.value) })),
  )

/** Records the parents of sessions that have no turns. A session's first parent stays. */
export const saveLinks = (db: Namespace, links: ReadonlyArray<ParentLink>): Query<void> =>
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
