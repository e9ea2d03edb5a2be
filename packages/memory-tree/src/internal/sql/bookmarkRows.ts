import * as Effect from "effect/Effect"
import { digest } from "../tree/Node.ts"
import { IS_LINK } from "./linkRows.ts"
import { escape, insertRows, type Namespace, type Query, unescape } from "./Namespace.ts"

/** The bookmarks whose names start with `prefix`. */
export const bookmarksUnder = ({ sql, mine }: Namespace, prefix: string): Query<ReadonlyMap<string, string>> =>
  Effect.map(
    sql<{ name: string; value: string }>`SELECT name, value FROM forkleaf_bookmarks
      WHERE ${mine} AND NOT ${sql.literal(IS_LINK)} AND substr(name, 1, length(${escape(prefix)})) = ${escape(prefix)}`,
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
export const deleteBookmarks = ({ sql, mine }: Namespace): Query<unknown> =>
  sql`DELETE FROM forkleaf_bookmarks WHERE ${mine} AND NOT ${sql.literal(IS_LINK)} AND substr(name, 1, 8) <> 'lasting:'`
