import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { addTo } from "../addTo.ts"
import { fromParts, type LeafText, type Part, parseTurns } from "../tree/parts.ts"
import { damaged, escape, insertRows, mayHave, type Namespace, newRows, type Query, unescape } from "./Namespace.ts"

/** Which part of which leaf. */
export interface PartAddress {
  readonly leaf: number
  readonly firstTurn: number
}

/** A part as ranking reads it: its term stream, without its text. */
export interface IndexedPart extends PartAddress {
  readonly terms: Uint8Array
}

/** A part's whole row: its turns and their term stream. */
export interface StoredPart extends Part, IndexedPart {}

type Row = IndexedPart & { readonly turns: string }

const byLeaf = <A extends PartAddress>(parts: ReadonlyArray<A>): ReadonlyMap<number, ReadonlyArray<A>> => {
  const leaves = new Map<number, Array<A>>()
  for (const part of parts.toSorted((a, b) => a.firstTurn - b.firstTurn)) {
    addTo(leaves, part.leaf, part)
  }
  return leaves
}

const parsed = <A extends PartAddress & { readonly turns: string }>(
  db: Namespace,
  rows: ReadonlyArray<A>,
): Query<ReadonlyArray<Omit<A, "turns"> & Part>> =>
  Effect.fromOption(
    Option.all(rows.map((row) => Option.map(parseTurns(row.turns), (turns) => ({ ...row, turns })))),
    () => damaged(db, "the turns of a session cannot be read"),
  )

/** The parts of these leaves, in order, by leaf. */
export const partsOf = (
  db: Namespace,
  leaves: ReadonlyArray<number>,
): Query<ReadonlyMap<number, ReadonlyArray<StoredPart>>> =>
  leaves.length === 0
    ? Effect.succeed(new Map())
    : db.sql<Row>`SELECT leaf, first_turn AS "firstTurn", terms, turns FROM forkleaf_parts
        WHERE ${db.namespaceFilter} AND leaf ${db.isOneOf(leaves)}`.pipe(
        Effect.flatMap((rows) => parsed(db, rows)),
        Effect.map(byLeaf),
      )

/** One leaf's title and turns. */
export const textOf = (db: Namespace, leaf: number): Query<LeafText> =>
  Effect.map(partsOf(db, [leaf]), (parts) => fromParts(parts.get(leaf) ?? []))

/** The term streams of these leaves, in order, by leaf. */
export const termsOf = (
  db: Namespace,
  leaves: ReadonlyArray<number>,
): Query<ReadonlyMap<number, ReadonlyArray<IndexedPart>>> =>
  leaves.length === 0
    ? Effect.succeed(new Map())
    : Effect.map(
        db.sql<IndexedPart>`SELECT leaf, first_turn AS "firstTurn", terms FROM forkleaf_parts
      WHERE ${db.namespaceFilter} AND leaf ${db.isOneOf(leaves)}`,
        byLeaf,
      )

/** One part of each of some leaves, by leaf. */
export const partsAt = (db: Namespace, wanted: ReadonlyArray<PartAddress>): Query<ReadonlyMap<number, Part>> =>
  db.sql<Omit<Row, "terms">>`SELECT leaf, first_turn AS "firstTurn", turns FROM forkleaf_parts
    WHERE ${db.namespaceFilter} AND leaf ${db.isOneOf(wanted.map((part) => part.leaf))}
    AND (leaf || ':' || first_turn) ${db.isOneOf(wanted.map((part) => `${part.leaf}:${part.firstTurn}`))}`.pipe(
    Effect.flatMap((rows) => parsed(db, rows)),
    Effect.map((parts) => new Map(parts.map((part) => [part.leaf, part]))),
  )

/** Deletes some parts, then inserts others. */
export const replaceParts = Effect.fnUntraced(function* (
  db: Namespace,
  removed: ReadonlyArray<PartAddress>,
  added: ReadonlyArray<StoredPart>,
) {
  for (const { leaf, firstTurn } of removed) {
    yield* db.sql`DELETE FROM forkleaf_parts WHERE ${db.namespaceFilter} AND leaf = ${leaf} AND first_turn = ${firstTurn}`
  }
  const rows = added.map(({ leaf, firstTurn, terms, turns }) => ({
    leaf,
    first_turn: firstTurn,
    terms,
    turns: JSON.stringify(turns),
  }))
  yield* insertRows(db, "forkleaf_parts", rows)
})

/** Remembers which leaf each chunk id was given out for. */
export const saveChunkIds = (db: Namespace, leaves: ReadonlyMap<string, number>): Query<void> =>
  insertRows(
    db,
    "forkleaf_chunks",
    [...leaves].map(([id, leaf]) => ({ id: escape(id), leaf })),
    "ON CONFLICT DO NOTHING",
  )

/** For those of these chunk ids that were given out: the key of the leaf. */
export const leavesOfChunks = (db: Namespace, ids: ReadonlyArray<string>): Query<ReadonlyMap<string, number>> =>
  ids.length === 0
    ? Effect.succeed(new Map())
    : Effect.map(
        db.sql<{ id: string; leaf: number }>`SELECT id, leaf FROM forkleaf_chunks
          WHERE ${db.namespaceFilter} AND id ${db.isOneOf(ids.map(escape))}`,
        (rows) => new Map(rows.map((row) => [unescape(row.id), row.leaf])),
      )

/** The parts that may have this text in any letter case: of some leaves, or of all, which reads the whole store. */
export const partsThatMayHave = (
  db: Namespace,
  text: string,
  leaves?: ReadonlyArray<number>,
): Query<ReadonlyArray<PartAddress>> =>
  db.sql<PartAddress>`SELECT leaf, first_turn AS "firstTurn" FROM forkleaf_parts
    WHERE ${db.namespaceFilter} ${leaves === undefined ? db.sql`` : db.sql`AND leaf ${db.isOneOf(leaves)}`}
    AND turns ${mayHave(db, text)} ORDER BY leaf, first_turn`

/** The tables whose rows belong to a leaf, and go with it. */
export const leafTables = ["parts", "chunks", "footprints"] as const

/** The leaves that have rows in one of those tables. */
export const leavesIn = (db: Namespace, table: (typeof leafTables)[number]): Query<ReadonlySet<number>> => {
  const query = db.sql<{
    leaf: number
  }>`SELECT DISTINCT leaf FROM ${db.sql(`forkleaf_${table}`)} WHERE ${db.namespaceFilter}`
  const isInFormat1 = table === "parts" || table === "chunks"
  return Effect.map(isInFormat1 ? query : newRows(db, query), (rows) => new Set(rows.map((row) => row.leaf)))
}

/** Deletes all that is kept of these leaves beside their nodes and the index. */
export const deleteLeafRows = (
  { sql, namespaceFilter, isOneOf }: Namespace,
  leaves: ReadonlyArray<number>,
): Query<void> =>
  Effect.forEach(
    leafTables,
    (table) => sql`DELETE FROM ${sql(`forkleaf_${table}`)} WHERE ${namespaceFilter} AND leaf ${isOneOf(leaves)}`,
    { discard: true },
  )
