import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import type { Footprint } from "forkleaf/core"
import { damaged, insertRows, mayHave, type Namespace, newRows, type Query } from "./Namespace.ts"

const isTexts = (value: unknown): boolean => Array.isArray(value) && value.every(Predicate.isString)

/** Checked by hand, as turns are: a search from the command line reads thousands of entries before V8 has warmed up. */
const isFootprint = (value: unknown): value is Footprint =>
  Predicate.isObject(value) &&
  [value["files"], value["commands"], value["commits"], value["errors"] ?? []].every(isTexts) &&
  isTexts([value["branch"] ?? "", value["cwd"] ?? ""])

const parse = (json: string): Option.Option<Footprint> =>
  Option.filter(Option.liftThrowable((): unknown => JSON.parse(json))(), isFootprint)

/** The footprints of those of these leaves that have one, by leaf. */
export const footprintsOf = Effect.fnUntraced(function* (db: Namespace, leaves: ReadonlyArray<number>) {
  const footprints = new Map<number, Footprint>()
  if (leaves.length === 0) return footprints
  const rows = db.sql<{ leaf: number; footprint: string }>`SELECT leaf, footprint FROM forkleaf_footprints
    WHERE ${db.namespaceFilter} AND leaf ${db.isOneOf(leaves)}`
  for (const { leaf, footprint } of yield* newRows(db, rows)) {
    const parsed = parse(footprint)
    if (Option.isNone(parsed)) return yield* damaged(db, "the footprint of a session cannot be read")
    footprints.set(leaf, parsed.value)
  }
  return footprints
})

/** The leaves whose footprint may have this text, in any letter case: of some leaves, or of all. */
export const footprintsThatMayHave = (
  db: Namespace,
  text: string,
  leaves?: ReadonlyArray<number>,
): Query<ReadonlyArray<number>> => {
  const rows = db.sql<{ leaf: number }>`SELECT leaf FROM forkleaf_footprints
    WHERE ${db.namespaceFilter} ${leaves === undefined ? db.sql`` : db.sql`AND leaf ${db.isOneOf(leaves)}`}
    AND footprint ${mayHave(db, text)}`
  return Effect.map(newRows(db, rows), (rows) => rows.map((row) => row.leaf))
}

/** Stores footprints, each in place of the one that its leaf has. */
export const saveFootprints = (db: Namespace, footprints: ReadonlyMap<number, Footprint>): Query<void> =>
  insertRows(
    db,
    "forkleaf_footprints",
    [...footprints].map(([leaf, footprint]) => ({ leaf, footprint: JSON.stringify(footprint) })),
    "ON CONFLICT (namespace, leaf) DO UPDATE SET footprint = excluded.footprint",
  )
