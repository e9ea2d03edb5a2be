import { best } from "../search/shortlist.ts"
import { dot, lengthOf, type Vector } from "./vectors.ts"

/** Every centre of a namespace, ready to be scanned. */
export type Centres = ReadonlyArray<{ readonly leaf: number; readonly vector: Vector; readonly length: number }>

export const toCentres = (stored: ReadonlyArray<{ readonly leaf: number; readonly vector: Vector }>): Centres =>
  stored.map(({ leaf, vector }) => ({ leaf, vector, length: lengthOf(vector) }))

/** The leaves of the nearest centres, nearest first. */
export const nearestAmong = (
  all: Centres,
  { vector, count, within }: { vector: Vector; count: number; within: ReadonlySet<number> | undefined },
): ReadonlyArray<number> => {
  const centres = within === undefined ? all : all.filter(({ leaf }) => within.has(leaf))
  const scores = Float64Array.from(centres, (centre) => dot(vector, centre.vector) / centre.length)
  return best([...centres.keys()], scores, count).flatMap((index) => centres[index]?.leaf ?? [])
}
