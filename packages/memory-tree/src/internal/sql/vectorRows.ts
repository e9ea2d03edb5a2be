// Four tables: a namespace's model, a vector for each passage, the centres by which sessions are shortlisted, and a mark
// on each session that has all of its vectors.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ModelSettings } from "../../models/Model.ts"
import { addTo } from "../addTo.ts"
import type { Stamp, StoredVector } from "../meaning/stamps.ts"
import { fromBytes, toBytes, type Vector } from "../meaning/vectors.ts"
import { damaged, insertRows, type Namespace, type Query } from "./Namespace.ts"

export interface StoredModel {
  /** New each time that the vectors are replaced. */
  readonly id: string
  /** New each time that a centre changes. */
  readonly version: string
  readonly settings: ModelSettings
  readonly dimensions: number
  /** The cosine that this model gives to unrelated texts. */
  readonly baseline: number
}

type ModelRow = Omit<StoredModel, "settings"> & { readonly settings: string }

const decodeSettings = Schema.decodeUnknownEffect(Schema.fromJsonString(ModelSettings))

/** Nothing, while search by meaning is off. */
export const modelOf = Effect.fnUntraced(function* (db: Namespace) {
  if (db.isOutdated) return undefined
  const [row] = yield* db.sql<ModelRow>`
    SELECT id, version, settings, dimensions, baseline FROM forkleaf_models WHERE ${db.namespaceFilter}`
  if (row === undefined) return undefined
  const settings = yield* Effect.mapError(decodeSettings(row.settings), () => damaged(db, "its model cannot be read"))
  return { ...row, settings } satisfies StoredModel
})

const tablesByLeaf = ["forkleaf_vectors", "forkleaf_centres", "forkleaf_embedded"]

/** Deletes the model and all that it made. */
export const deleteModel = ({ sql, namespaceFilter }: Namespace): Query<unknown> =>
  Effect.forEach(
    ["forkleaf_models", ...tablesByLeaf],
    (table) => sql`DELETE FROM ${sql(table)} WHERE ${namespaceFilter}`,
  )

export const insertModel = (db: Namespace, model: StoredModel): Query<void> =>
  insertRows(db, "forkleaf_models", [{ ...model, settings: JSON.stringify(model.settings) }])

const renewVersion = ({ sql, namespaceFilter }: Namespace): Query<unknown> =>
  sql`UPDATE forkleaf_models SET version = ${crypto.randomUUID()} WHERE ${namespaceFilter}`

export const deleteVectorsOf = Effect.fnUntraced(function* (db: Namespace, leaves: ReadonlyArray<number>) {
  const { sql, namespaceFilter, isOneOf } = db
  for (const table of tablesByLeaf)
    yield* sql`DELETE FROM ${sql(table)} WHERE ${namespaceFilter} AND leaf ${isOneOf(leaves)}`
  yield* renewVersion(db)
})

type VectorRow = Stamp & { readonly leaf: number; readonly data: Uint8Array }

/** Each leaf's vectors, in the order of its text. */
export const vectorsOf = Effect.fnUntraced(function* (db: Namespace, leaves: ReadonlyArray<number>) {
  const rows = yield* db.sql<VectorRow>`
    SELECT leaf, turn, start, stop AS "end", digest, data FROM forkleaf_vectors
    WHERE ${db.namespaceFilter} AND leaf ${db.isOneOf(leaves)} ORDER BY leaf, turn, start`
  const byLeaf = new Map<number, Array<StoredVector>>()
  for (const { leaf, turn, start, end, digest, data } of rows) {
    addTo(byLeaf, leaf, { turn, start, end, digest, vector: fromBytes(data) })
  }
  return byLeaf
})

export const replaceVectors = Effect.fnUntraced(function* (
  db: Namespace,
  leaf: number,
  removed: ReadonlyArray<Stamp>,
  added: ReadonlyArray<StoredVector>,
) {
  for (const { turn, start } of removed) {
    yield* db.sql`DELETE FROM forkleaf_vectors WHERE ${db.namespaceFilter} AND leaf = ${leaf} AND turn = ${turn} AND start = ${start}`
  }
  const rows = added.map(({ turn, start, end, digest, vector }) => ({
    leaf,
    turn,
    start,
    stop: end,
    digest,
    data: toBytes(vector),
  }))
  yield* insertRows(db, "forkleaf_vectors", rows)
})

export const replaceCentres = Effect.fnUntraced(function* (
  db: Namespace,
  leaf: number,
  centres: ReadonlyArray<Vector>,
) {
  yield* db.sql`DELETE FROM forkleaf_centres WHERE ${db.namespaceFilter} AND leaf = ${leaf}`
  yield* db.vectors.insertCentres(db.name, leaf, centres)
  yield* renewVersion(db)
})

export const storedCentresOf = ({ sql, namespaceFilter }: Namespace, leaf: number): Query<ReadonlyArray<Vector>> =>
  Effect.map(
    sql<{
      data: Uint8Array
    }>`SELECT data FROM forkleaf_centres WHERE ${namespaceFilter} AND leaf = ${leaf} ORDER BY number`,
    (rows) => rows.map((row) => fromBytes(row.data)),
  )

export const markComplete = (db: Namespace, leaf: number, isComplete: boolean): Query<unknown> =>
  isComplete
    ? insertRows(db, "forkleaf_embedded", [{ leaf }], "ON CONFLICT DO NOTHING")
    : db.sql`DELETE FROM forkleaf_embedded WHERE ${db.namespaceFilter} AND leaf = ${leaf}`

const keysIn = (rows: ReadonlyArray<{ readonly leaf: number }>): ReadonlyArray<number> => rows.map((row) => row.leaf)

/** Those of these leaves that have all of their vectors. */
export const completeAmong = (db: Namespace, leaves: ReadonlyArray<number>): Query<ReadonlySet<number>> =>
  Effect.map(
    db.sql<{
      leaf: number
    }>`SELECT leaf FROM forkleaf_embedded WHERE ${db.namespaceFilter} AND leaf ${db.isOneOf(leaves)}`,
    (rows) => new Set(keysIn(rows)),
  )

/** The leaves that lack a vector, newest first. */
export const pendingLeaves = ({ sql, namespaceFilter, name }: Namespace): Query<ReadonlyArray<number>> =>
  Effect.map(
    sql<{ leaf: number }>`
      SELECT key AS leaf FROM forkleaf_nodes AS node WHERE ${namespaceFilter} AND level = 0
      AND NOT EXISTS (SELECT 1 FROM forkleaf_embedded WHERE namespace = ${name} AND leaf = node.key)
      ORDER BY ended_at DESC, key DESC`,
    keysIn,
  )

/** The leaves that have a row in any of these tables. */
export const leavesWithVectors = ({ sql, namespaceFilter }: Namespace): Query<ReadonlySet<number>> =>
  Effect.map(
    Effect.forEach(
      tablesByLeaf,
      (table) => sql<{ leaf: number }>`SELECT DISTINCT leaf FROM ${sql(table)} WHERE ${namespaceFilter}`,
    ),
    (rows) => new Set(keysIn(rows.flat())),
  )
