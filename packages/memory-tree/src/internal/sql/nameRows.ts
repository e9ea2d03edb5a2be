// The names and folders by which projects are known.
import * as Effect from "effect/Effect"
import { digest } from "../tree/Node.ts"
import type { NameUpdate, Name, Names } from "../tree/projects.ts"
import {
  escape,
  escapeOptional,
  insertRows,
  type Namespace,
  type Query,
  rowsOfFormat3,
  unescape,
  unescapeOptional,
} from "./Namespace.ts"

type Row = Omit<Name, "repository"> & { readonly repository: string | null }

/** All of them, oldest first. */
export const allNames = (db: Namespace): Query<Names> =>
  Effect.map(
    rowsOfFormat3(
      db,
      db.sql<Row>`SELECT project, kind, name, repository, seen_at AS "seenAt" FROM forkleaf_names
        WHERE ${db.namespaceFilter} ORDER BY seen_at, key`,
    ),
    (rows) =>
      rows.map((row) => ({
        ...row,
        project: unescape(row.project),
        name: unescape(row.name),
        repository: unescapeOptional(row.repository),
      })),
  )

/** Stores what was learnt. A project that joins another moves whole, with its summaries, so their trees stand side by side. */
export const saveNameUpdate = Effect.fnUntraced(function* (db: Namespace, { project, joining, names }: NameUpdate) {
  const { sql, namespaceFilter } = db
  for (const former of joining) {
    yield* sql`UPDATE forkleaf_nodes SET project = ${escape(project)}, tree = ${digest(project)}
      WHERE ${namespaceFilter} AND tree = ${digest(former)}`
    yield* sql`UPDATE forkleaf_names SET project = ${escape(project)} WHERE ${namespaceFilter} AND project = ${escape(former)}`
  }
  // A repository is in one project, so its earlier names go where its new ones do.
  for (const id of new Set(names.flatMap(({ repository }) => repository ?? []))) {
    yield* sql`UPDATE forkleaf_names SET project = ${escape(project)} WHERE ${namespaceFilter} AND repository = ${escape(id)}`
  }
  const rows = names.map(({ kind, name, repository, seenAt }) => ({
    key: digest([kind, name, repository]),
    project: escape(project),
    kind,
    name: escape(name),
    repository: escapeOptional(repository),
    seen_at: seenAt,
  }))
  yield* insertRows(db, "forkleaf_names", rows, "ON CONFLICT DO NOTHING")
})
