import * as Effect from "effect/Effect"
import type { Fragment } from "effect/sql/Statement"
import { digest, type Node } from "../tree/Node.ts"
import {
  escape,
  escapeOptional,
  insertRows,
  type Namespace,
  type Query,
  unescape,
  unescapeOptional,
} from "./Namespace.ts"

// oxlint-disable-next-line typescript/explicit-function-return-type -- the row's type is read from this
const toRow = (node: Node) => ({
  key: node.key,
  id: escape(node.id),
  parent_id: escapeOptional(node.parentId),
  level: node.level,
  started_at: node.startedAt,
  ended_at: node.endedAt,
  stored_at: node.storedAt,
  tokens: node.tokens,
  size: node.size,
  revision: node.revision,
  stale: Number(node.stale),
  session_id: escapeOptional(node.sessionId),
  parent_session_id: escapeOptional(node.parentSessionId),
  project: escapeOptional(node.project),
  source: escapeOptional(node.source),
  title: escape(node.title),
  summariser: escapeOptional(node.summariser),
})

type Row = ReturnType<typeof toRow>

const fromRow = (row: Row): Node => ({
  key: row.key,
  id: unescape(row.id),
  parentId: unescapeOptional(row.parent_id),
  level: row.level,
  startedAt: row.started_at,
  endedAt: row.ended_at,
  storedAt: row.stored_at,
  tokens: row.tokens,
  size: row.size,
  revision: row.revision,
  stale: row.stale === 1,
  sessionId: unescapeOptional(row.session_id),
  parentSessionId: unescapeOptional(row.parent_session_id),
  project: unescapeOptional(row.project),
  source: unescapeOptional(row.source),
  title: unescape(row.title),
  summariser: unescapeOptional(row.summariser),
})

const changing = "started_at ended_at tokens size revision stale parent_session_id source title summariser".split(" ")
const columns = ["key", "id", "parent_id", "level", "stored_at", "session_id", "project", ...changing].join(", ")
const overwrite = `ON CONFLICT (namespace, key) DO UPDATE SET ${[...changing, "parent_session_key", "summary"].map((column) => `${column} = excluded.${column}`).join(", ")}`

/** `digest`, for a column that may be NULL. */
export const digestOptional = (name: string | undefined): string | null => (name === undefined ? null : digest(name))

const select = ({ sql, mine }: Namespace, where: Fragment): Query<ReadonlyArray<Node>> =>
  Effect.map(sql<Row>`SELECT ${sql.literal(columns)} FROM forkleaf_nodes WHERE ${mine} AND ${where}`, (rows) =>
    rows.map(fromRow).sort((a, b) => a.key - b.key),
  )

const having =
  <A>(column: string, toStored: (values: ReadonlyArray<A>) => ReadonlyArray<string> | ReadonlyArray<number>) =>
  (db: Namespace, values: ReadonlyArray<A>): Query<ReadonlyArray<Node>> =>
    values.length === 0 ? Effect.succeed([]) : select(db, db.sql`${db.sql(column)} ${db.isOneOf(toStored(values))}`)

/** The nodes that have these keys. Like every list of nodes here, it is in the order of keys. */
export const nodesWithKeys = having<number>("key", (keys) => keys)
/** The nodes that have these ids. */
export const nodesWithIds = having<string>("id", (ids) => ids.map(escape))
/** The children of the summaries that have these ids. */
export const childrenOf = having<string>("parent_id", (ids) => ids.map(escape))
/** The leaves of these sessions. */
export const leavesOfSessions = having<string>("session_key", (ids) => ids.map(digest))

/** Every leaf and summary. */
export const allNodes = (db: Namespace): Query<ReadonlyArray<Node>> => select(db, db.sql`TRUE`)
/** Every summary, of any level. */
export const allSummaries = (db: Namespace): Query<ReadonlyArray<Node>> => select(db, db.sql`session_key IS NULL`)
/** The nodes without a parent, in all projects. */
export const wholeFrontier = (db: Namespace): Query<ReadonlyArray<Node>> => select(db, db.sql`parent_id IS NULL`)

/** The nodes without a parent in one tree. Sessions with no project have a tree of their own. */
export const frontierOf = (db: Namespace, project: string | undefined): Query<ReadonlyArray<Node>> =>
  select(db, db.sql`parent_id IS NULL AND tree = ${digest(project)}`)

/** Just what the sealing rule reads of a tree's frontier, since every append asks. */
export const waitingIn = (
  { sql, mine }: Namespace,
  project: string | undefined,
): Query<ReadonlyArray<Pick<Node, "key" | "level" | "tokens" | "storedAt">>> =>
  sql`SELECT key, level, tokens, stored_at AS "storedAt" FROM forkleaf_nodes
    WHERE ${mine} AND parent_id IS NULL AND tree = ${digest(project)}`

/** The keys of the nodes that overlap any of some time ranges, in one project or all. */
export const keysWithin = (
  { sql, mine }: Namespace,
  ranges: ReadonlyArray<{ readonly from: number; readonly to: number }>,
  project?: string,
): Query<ReadonlySet<number>> =>
  Effect.map(
    // One string, because a row for each of many thousand keys is slower than the search.
    sql<{ keys: string | null }>`SELECT string_agg(CAST(key AS TEXT), ',') AS keys FROM forkleaf_nodes
      WHERE ${mine} AND ended_at >= ${Math.min(...ranges.map(({ from }) => from))}
      AND ${sql.or(ranges.map(({ from, to }) => sql`(ended_at >= ${from} AND started_at <= ${to})`))}
      ${project === undefined ? sql`` : sql`AND tree = ${digest(project)}`}`,
    ([row]) => new Set(row?.keys?.split(",").map(Number)),
  )

/** Inserts or overwrites nodes. A node's parent changes only through `adopt`. */
export const saveNodes = (db: Namespace, nodes: ReadonlyArray<Node & { readonly summary?: string }>): Query<void> =>
  insertRows(
    db,
    "forkleaf_nodes",
    nodes.map((node) => ({
      ...toRow(node),
      tree: digest(node.project),
      session_key: digestOptional(node.sessionId),
      parent_session_key: digestOptional(node.parentSessionId),
      summary: escapeOptional(node.summary),
    })),
    overwrite,
  )

const withKeys = (db: Namespace, nodes: ReadonlyArray<Node>): Fragment =>
  db.sql`${db.mine} AND key ${db.isOneOf(nodes.map((node) => node.key))}`

/** The texts of these summaries, by key. */
export const summaryTexts = (db: Namespace, nodes: ReadonlyArray<Node>): Query<ReadonlyMap<number, string>> =>
  Effect.map(
    db.sql<{
      key: number
      summary: string | null
    }>`SELECT key, summary FROM forkleaf_nodes WHERE ${withKeys(db, nodes)}`,
    (rows) => new Map(rows.map((row) => [row.key, unescape(row.summary ?? "")])),
  )

/** Puts nodes below a summary. */
export const adopt = (db: Namespace, parent: Node, children: ReadonlyArray<Node>): Query<unknown> =>
  db.sql`UPDATE forkleaf_nodes SET parent_id = ${escape(parent.id)} WHERE ${withKeys(db, children)}`

/** Notes that these summaries have to be written again. */
export const markStale = (db: Namespace, summaries: ReadonlyArray<Node>): Query<unknown> =>
  db.sql`UPDATE forkleaf_nodes SET stale = 1 WHERE ${withKeys(db, summaries)}`

/** Deletes the rows of these nodes, and nothing below them. */
export const deleteNodes = (db: Namespace, nodes: ReadonlyArray<Node>): Query<unknown> =>
  db.sql`DELETE FROM forkleaf_nodes WHERE ${withKeys(db, nodes)}`

/** Every summary above these nodes, lowest first. */
export const ancestorsOf = Effect.fnUntraced(function* (db: Namespace, nodes: ReadonlyArray<Node>) {
  const found = new Map<string, Node>()
  for (let level = nodes; level.length > 0;) {
    const ids = new Set(
      level.flatMap(({ parentId }) => (parentId === undefined || found.has(parentId) ? [] : parentId)),
    )
    level = yield* nodesWithIds(db, [...ids])
    for (const node of level) found.set(node.id, node)
  }
  return [...found.values()].sort((a, b) => a.level - b.level)
})
