// How many there are. The database counts, since a row for each session takes several times as long.
import * as Effect from "effect/Effect"
import type { Fragment } from "effect/sql/Statement"
import type { SessionFilter } from "../../domain/nodes.ts"
import { type Namespace, type Query, unescapeOptional } from "./Namespace.ts"
import { conditionsOf } from "./sessionRows.ts"

/** How many sessions one project has from one source. */
export interface SessionCount {
  readonly project: string | undefined
  readonly source: string | undefined
  readonly sessions: number
  readonly turns: number
}

const passing = (db: Namespace, filter: SessionFilter): Fragment =>
  db.sql.and([db.namespaceFilter, db.sql`level = 0`, ...conditionsOf(db, filter)])

export const countSessions = (db: Namespace, filter: SessionFilter): Query<ReadonlyArray<SessionCount>> =>
  Effect.map(
    db.sql<{ project: string | null; source: string | null; sessions: number; turns: number }>`
      SELECT project, source, CAST(count(*) AS INTEGER) AS sessions, CAST(sum(size) AS INTEGER) AS turns
      FROM forkleaf_nodes WHERE ${passing(db, filter)} GROUP BY project, source`,
    (rows) =>
      rows.map((row) => ({ ...row, project: unescapeOptional(row.project), source: unescapeOptional(row.source) })),
  )

/** When each session that passes a filter ended. The database does not know the user's time zone, so it cannot count weeks. */
export const endTimes = (db: Namespace, filter: SessionFilter): Query<ReadonlyArray<number>> =>
  Effect.map(
    db.sql<{ times: string | null }>`SELECT string_agg(CAST(CAST(ended_at AS BIGINT) AS TEXT), ',') AS times
      FROM forkleaf_nodes WHERE ${passing(db, filter)}`,
    ([row]) => row?.times?.split(",").map(Number) ?? [],
  )

const countOf = ({ sql, namespaceFilter }: Namespace, table: Fragment, condition: Fragment): Query<number> =>
  Effect.map(
    sql<{
      total: number
    }>`SELECT CAST(count(*) AS INTEGER) AS total FROM ${table} WHERE ${namespaceFilter} AND ${condition}`,
    ([row]) => row?.total ?? 0,
  )

/** How many summaries there are, of any level. */
export const countSummaries = (db: Namespace): Query<number> =>
  countOf(db, db.sql`forkleaf_nodes`, db.sql`session_key IS NULL`)

/** How many embedded sessions have passages, and none that the model could read. Those have no centre. */
export const countUnreadable = (db: Namespace): Query<number> => {
  const { sql, namespaceFilter } = db
  const hasRowIn = (table: string): Fragment =>
    sql`EXISTS (SELECT 1 FROM ${sql(table)} WHERE ${namespaceFilter} AND leaf = session.leaf)`
  const condition = sql`NOT ${hasRowIn("forkleaf_centres")} AND ${hasRowIn("forkleaf_vectors")}`
  return countOf(db, sql`forkleaf_embedded AS session`, condition)
}
