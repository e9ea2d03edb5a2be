// Each model has its own scale: unrelated texts have a cosine near 0 for one, and near 0.75 for another.
import { cosine, type Vector } from "./vectors.ts"

/** Texts with nothing in common, by which a model's scale is measured once. */
export const PROBES = [
  "The violinist tuned her strings before the concert.",
  "Bake the loaf until its crust turns brown.",
  "Glaciers carved these valleys long ago.",
  "How much interest does that savings account pay?",
  "Our goalkeeper saved two penalties on Sunday.",
] as const

/** A model that cannot tell the probes apart has told us nothing of its scale. */
const MAX_BASELINE = 0.9

/** The mean cosine between the vectors of `PROBES`. */
export const baselineOf = (vectors: ReadonlyArray<Vector>): number => {
  const cosines = vectors.flatMap((one, index) => vectors.slice(0, index).map((other) => cosine(one, other)))
  const mean = cosines.reduce((sum, value) => sum + value, 0) / cosines.length
  return mean > 0 && mean < MAX_BASELINE ? mean : 0
}

/** 0 for texts that are unrelated and 1 for the same text, whatever the model. */
export const closeness = (a: Vector, b: Vector, baseline: number): number =>
  Math.max(0, (cosine(a, b) - baseline) / (1 - baseline))
