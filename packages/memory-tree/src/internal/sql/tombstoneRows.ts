import * as Effect from "effect/Effect"
import type { Fragment } from "effect/sql/Statement"
import { digest, type Tombstone } from "../tree/Node.ts"
import {
  escape,
  escapeOptional,
  insertRows,
  type Namespace,
  type Query,
  unescape,
  unescapeOptional,
} from "./Namespace.ts"
import { digestOptional } from "./nodeRows.ts"

const select = ({ sql, namespaceFilter, lacksFormat3 }: Namespace, where: Fragment): Query<ReadonlyArray<Tombstone>> =>
  Effect.map(
    sql<{ session_id: string; parent_session_id: string | null; fingerprint: string | null }>`
      SELECT session_id, parent_session_id, ${sql.literal(lacksFormat3 ? "NULL" : "fingerprint")} AS fingerprint
      FROM forkleaf_tombstones WHERE ${namespaceFilter} AND ${where} ORDER BY session_key`,
    (rows) =>
      rows.map((row) => ({
        sessionId: unescape(row.session_id),
        parentSessionId: unescapeOptional(row.parent_session_id),
        fingerprint: unescapeOptional(row.fingerprint),
      })),
  )

/** Every forgotten session. */
export const allTombstones = (db: Namespace): Query<ReadonlyArray<Tombstone>> => select(db, db.sql`TRUE`)

/** Those of these sessions that are forgotten. */
export const tombstonesOf = (db: Namespace, sessionIds: ReadonlyArray<string>): Query<ReadonlyArray<Tombstone>> =>
  select(db, db.sql`session_key ${db.isOneOf(sessionIds.map(digest))}`)

/** Stores tombstones. One that is there already stays as it is. */
export const saveTombstones = (db: Namespace, tombstones: ReadonlyArray<Tombstone>): Query<void> =>
  insertRows(
    db,
    "forkleaf_tombstones",
    tombstones.map(({ sessionId, parentSessionId, fingerprint }) => ({
      session_key: digest(sessionId),
      parent_session_key: digestOptional(parentSessionId),
      session_id: escape(sessionId),
      parent_session_id: escapeOptional(parentSessionId),
      fingerprint: escapeOptional(fingerprint),
    })),
    "ON CONFLICT DO NOTHING",
  )

/** Lifts the tombstones of these sessions. */
export const deleteTombstones = (
  { sql, namespaceFilter, isOneOf }: Namespace,
  sessionIds: ReadonlyArray<string>,
): Query<unknown> =>
  sql`DELETE FROM forkleaf_tombstones WHERE ${namespaceFilter} AND session_key ${isOneOf(sessionIds.map(digest))}`
