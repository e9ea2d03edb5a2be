import * as Effect from "effect/Effect"
import type { Fragment } from "effect/sql/Statement"
import { digest, type Node } from "../tree/Node.ts"
import type { Waiting } from "../tree/sealing.ts"
import {
  escape,
  escapeOptional,
  insertRows,
  mayHave,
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

const changing =
  "started_at ended_at tokens size revision stale session_id parent_session_id source title summariser".split(" ")
const columns = ["key", "id", "parent_id", "level", "stored_at", "project", ...changing].join(", ")
const overwrite = `ON CONFLICT (namespace, key) DO UPDATE SET ${[...changing, "session_key", "parent_session_key", "summary"].map((column) => `${column} = excluded.${column}`).join(", ")}`

/** `digest`, for a column that may be NULL. */
export const digestOptional = (name: string | undefined): string | null => (name === undefined ? null : digest(name))

const select = ({ sql, namespaceFilter }: Namespace, where: Fragment): Query<ReadonlyArray<Node>> =>
  Effect.map(
    sql<Row>`SELECT ${sql.literal(columns)} FROM forkleaf_nodes WHERE ${namespaceFilter} AND ${where}`,
    (rows) => rows.map(fromRow).sort((a, b) => a.key - b.key),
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

/** The summaries whose text or title may have this text, in any letter case. */
export const summariesThatMayHave = (db: Namespace, text: string): Query<ReadonlyArray<Node>> =>
  select(db, db.sql`level > 0 AND (summary ${mayHave(db, text)} OR title ${mayHave(db, text)})`)

/** Just what the sealing rule reads of a tree's frontier, since every append asks. */
export const waitingIn = (
  { sql, namespaceFilter }: Namespace,
  project: string | undefined,
): Query<ReadonlyArray<Waiting>> =>
  sql`SELECT key, level, tokens, stored_at AS "storedAt", started_at AS "startedAt", ended_at AS "endedAt"
    FROM forkleaf_nodes WHERE ${namespaceFilter} AND parent_id IS NULL AND tree = ${digest(project)}`

/** The id of the summary that a session of this time belongs in: that of the sealed leaf before it, else of the first. */
export const summaryAround = Effect.fnUntraced(function* (
  { sql, namespaceFilter }: Namespace,
  project: string | undefined,
  time: number,
) {
  const sealedLeaves = sql`SELECT parent_id AS id FROM forkleaf_nodes
    WHERE ${namespaceFilter} AND tree = ${digest(project)} AND level = 0 AND parent_id IS NOT NULL`
  const [before] = yield* sql<{
    id: string
  }>`${sealedLeaves} AND ended_at <= ${time} ORDER BY ended_at DESC, key DESC LIMIT 1`
  const [nearest] = before ? [before] : yield* sql<{ id: string }>`${sealedLeaves} ORDER BY ended_at, key LIMIT 1`
  return nearest && unescape(nearest.id)
})

/** The titles of a project's latest sessions. */
export const latestTitles = (
  { sql, namespaceFilter }: Namespace,
  project: string | undefined,
  limit: number,
): Query<ReadonlyArray<string>> =>
  Effect.map(
    sql<{
      title: string
    }>`SELECT title FROM forkleaf_nodes WHERE ${namespaceFilter} AND tree = ${digest(project)} AND level = 0
      ORDER BY ended_at DESC, key DESC LIMIT ${limit}`,
    (rows) => rows.map((row) => unescape(row.title)),
  )

/** Inserts or overwrites nodes, each with its text: a summary's, or a leaf's gist. A parent changes only through `adopt`. */
export const saveNodes = (db: Namespace, nodes: ReadonlyArray<Node & { readonly summary: string }>): Query<void> =>
  insertRows(
    db,
    "forkleaf_nodes",
    nodes.map((node) => ({
      ...toRow(node),
      tree: digest(node.project),
      session_key: digestOptional(node.sessionId),
      parent_session_key: digestOptional(node.parentSessionId),
      summary: escape(node.summary),
    })),
    overwrite,
  )

const withKeys = (db: Namespace, nodes: ReadonlyArray<Pick<Node, "key">>): Fragment =>
  db.sql`${db.namespaceFilter} AND key ${db.isOneOf(nodes.map((node) => node.key))}`

/** The texts of these nodes, by key. A leaf that format 1 stored has an empty one. */
export const summaryTexts = (db: Namespace, nodes: ReadonlyArray<Node>): Query<ReadonlyMap<number, string>> =>
  Effect.map(
    db.sql<{
      key: number
      summary: string | null
    }>`SELECT key, summary FROM forkleaf_nodes WHERE ${withKeys(db, nodes)}`,
    (rows) => new Map(rows.map((row) => [row.key, unescape(row.summary ?? "")])),
  )

/** Puts nodes below a summary. */
export const adopt = (
  db: Namespace,
  parent: Pick<Node, "id">,
  children: ReadonlyArray<Pick<Node, "key">>,
): Query<unknown> => db.sql`UPDATE forkleaf_nodes SET parent_id = ${escape(parent.id)} WHERE ${withKeys(db, children)}`

/** Notes that these summaries have to be written again. */
export const markStale = (db: Namespace, summaries: ReadonlyArray<Node>): Query<unknown> =>
  summaries.length === 0 ? Effect.void : db.sql`UPDATE forkleaf_nodes SET stale = 1 WHERE ${withKeys(db, summaries)}`

/** Gives a summary another period and size, after it has gained children. Its text is then stale. */
export const stretch = (
  db: Namespace,
  summary: Node,
  { startedAt, endedAt, size }: Pick<Node, "startedAt" | "endedAt" | "size">,
): Query<unknown> =>
  db.sql`UPDATE forkleaf_nodes SET started_at = ${startedAt}, ended_at = ${endedAt}, size = ${size}, stale = 1,
    revision = revision + 1 WHERE ${db.namespaceFilter} AND key = ${summary.key}`

/** Deletes every summary, which leaves all leaves on the frontier. */
export const deleteAllSummaries = ({ sql, namespaceFilter }: Namespace): Query<unknown> =>
  Effect.all([
    sql`DELETE FROM forkleaf_nodes WHERE ${namespaceFilter} AND level > 0`,
    sql`UPDATE forkleaf_nodes SET parent_id = NULL WHERE ${namespaceFilter} AND parent_id IS NOT NULL`,
  ])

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
