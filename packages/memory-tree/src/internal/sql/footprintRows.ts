import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Footprint } from "forkleaf/core"
import { damaged, insertRows, mayHave, type Namespace, newRows, type Query } from "./Namespace.ts"

const parse = Schema.decodeUnknownOption(Schema.fromJsonString(Footprint))

/** The footprints of those of these leaves that have one, by leaf. */
export const footprintsOf = Effect.fnUntraced(function* (db: Namespace, leaves: ReadonlyArray<number>) {
  const footprints = new Map<number, Footprint>()
  if (leaves.length === 0) return footprints
  const rows = db.sql<{ leaf: number; footprint: string }>`SELECT leaf, footprint FROM forkleaf_footprints
    WHERE ${db.mine} AND leaf ${db.isOneOf(leaves)}`
  for (const { leaf, footprint } of yield* newRows(db, rows)) {
    const parsed = parse(footprint)
    if (Option.isNone(parsed)) return yield* damaged(db, "the footprint of a session cannot be read")
    footprints.set(leaf, parsed.value)
  }
  return footprints
})

/** The leaves whose footprint may have this text, in any letter case. It reads every footprint. */
export const footprintsThatMayHave = (db: Namespace, text: string): Query<ReadonlyArray<number>> =>
  Effect.map(
    newRows(
      db,
      db.sql<{
        leaf: number
      }>`SELECT leaf FROM forkleaf_footprints WHERE ${db.mine} AND footprint ${mayHave(db, text)}`,
    ),
    (rows) => rows.map((row) => row.leaf),
  )

/** Stores footprints, each in place of the one that its leaf has. */
export const saveFootprints = (db: Namespace, footprints: ReadonlyMap<number, Footprint>): Query<void> =>
  insertRows(
    db,
    "forkleaf_footprints",
    [...footprints].map(([leaf, footprint]) => ({ leaf, footprint: JSON.stringify(footprint) })),
    "ON CONFLICT (namespace, leaf) DO UPDATE SET footprint = excluded.footprint",
  )
