// Questions about the sessions as a whole: which pass a filter, what they are called, and how many there are.
import * as Effect from "effect/Effect"
import type { Fragment } from "effect/sql/Statement"
import type { SessionFilter } from "../../domain/nodes.ts"
import { digest } from "../tree/Node.ts"
import { escape, type Namespace, type Query, unescape } from "./Namespace.ts"

export const conditionsOf = (
  { sql }: Namespace,
  { project, since, until, source, parent }: SessionFilter,
): ReadonlyArray<Fragment> => [
  ...(project === undefined ? [] : [sql`tree = ${digest(project)} AND level = 0`]),
  ...(since === undefined ? [] : [sql`ended_at >= ${since.epochMilliseconds}`]),
  ...(until === undefined ? [] : [sql`started_at <= ${until.epochMilliseconds}`]),
  ...(source === undefined ? [] : [sql`source = ${escape(source)}`]),
  ...(parent === undefined ? [] : [sql`parent_session_key = ${digest(parent)}`]),
]

/** They come as one string, because a row for each of many thousand keys is slower than a search. */
const keysWhere = ({ sql, namespaceFilter }: Namespace, condition: Fragment): Query<ReadonlySet<number>> =>
  Effect.map(
    sql<{ keys: string | null }>`SELECT string_agg(CAST(key AS TEXT), ',') AS keys FROM forkleaf_nodes
      WHERE ${namespaceFilter} AND ${condition}`,
    ([row]) => new Set(row?.keys?.split(",").map(Number)),
  )

/** The keys of the nodes that pass a filter. Nothing, if it has no condition and so passes all. */
export const keysPassing = (db: Namespace, filter: SessionFilter): Query<ReadonlySet<number> | undefined> => {
  const conditions = conditionsOf(db, filter)
  return conditions.length === 0 ? Effect.undefined : keysWhere(db, db.sql.and(conditions))
}

/** The keys of the nodes that overlap any of some time ranges. */
export const keysWithin = (
  db: Namespace,
  ranges: ReadonlyArray<{ readonly from: number; readonly to: number }>,
): Query<ReadonlySet<number>> => {
  const overlaps = ranges.map(({ from, to }) => db.sql`(ended_at >= ${from} AND started_at <= ${to})`)
  // The first condition says nothing new, but lets the index skip what is older.
  return keysWhere(db, db.sql`ended_at >= ${Math.min(...ranges.map(({ from }) => from))} AND ${db.sql.or(overlaps)}`)
}

/** The keys of the leaves that pass a filter, newest first: of all leaves, or of those `among` some. */
export const newestLeaves = (
  db: Namespace,
  filter: SessionFilter,
  {
    limit,
    among,
    withoutSubAgents,
  }: {
    readonly limit: number
    readonly among?: ReadonlyArray<number> | undefined
    readonly withoutSubAgents?: boolean
  },
): Query<ReadonlyArray<number>> => {
  const { sql, namespaceFilter, isOneOf } = db
  const conditions = [
    // Not `level = 0`, which leads SQLite away from the index by time.
    sql`session_id IS NOT NULL`,
    ...conditionsOf(db, filter),
    ...(among === undefined ? [] : [sql`key ${isOneOf(among)}`]),
    ...(withoutSubAgents ? [sql`(parent_session_key IS NULL OR session_id NOT LIKE '%/%')`] : []),
  ]
  return Effect.map(
    sql<{ key: number }>`SELECT key FROM forkleaf_nodes WHERE ${namespaceFilter} AND ${sql.and(conditions)}
      ORDER BY ended_at DESC, key DESC LIMIT ${limit}`,
    (rows) => rows.map((row) => row.key),
  )
}

/** Every project, sorted. Each tree has a top, so only the frontier is read. */
export const allProjects = ({ sql, namespaceFilter }: Namespace): Query<ReadonlyArray<string>> =>
  Effect.map(
    sql<{ project: string }>`SELECT DISTINCT project FROM forkleaf_nodes
      WHERE ${namespaceFilter} AND parent_id IS NULL AND project IS NOT NULL`,
    (rows) => rows.map((row) => unescape(row.project)).sort(),
  )

/** The ids of sessions and summaries that start with `prefix`, sorted. */
export const idsStartingWith = ({ sql, namespaceFilter }: Namespace, prefix: string): Query<ReadonlyArray<string>> =>
  Effect.map(
    sql<{ name: string }>`SELECT coalesce(session_id, id) AS name FROM forkleaf_nodes
      WHERE ${namespaceFilter} AND substr(coalesce(session_id, id), 1, length(${escape(prefix)})) = ${escape(prefix)}`,
    (rows) => rows.map((row) => unescape(row.name)).sort(),
  )
