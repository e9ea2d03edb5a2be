import * as Arr from "effect/Array"

/** A direction, at one byte a dimension. It is empty if the model could not read the text. */
export type Vector = Int8Array

/** Only the direction counts, so the largest component is scaled to the largest byte. */
export const quantise = (values: ReadonlyArray<number> | Float64Array): Vector => {
  let largest = 0
  for (const value of values) largest = Math.max(largest, Math.abs(value))
  if (largest === 0) return new Int8Array()
  return Int8Array.from(values, (value) => Math.round((value / largest) * 127))
}

export const isReadable = (vector: Vector): boolean => vector.length > 0

export const toBytes = (vector: Vector): Uint8Array => new Uint8Array(vector.buffer, vector.byteOffset, vector.length)
export const fromBytes = (bytes: Uint8Array): Vector => new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length)

const dot = (a: Vector, b: Vector): number => {
  let sum = 0
  for (let at = 0; at < a.length; at++) sum += (a[at] ?? 0) * (b[at] ?? 0)
  return sum
}

const lengthOf = (vector: Vector): number => Math.sqrt(dot(vector, vector))

export const cosine = (a: Vector, b: Vector): number => dot(a, b) / (lengthOf(a) * lengthOf(b) || 1)

/** The mean of the directions. */
export const centreOf = (vectors: ReadonlyArray<Vector>): Vector => {
  const sum = new Float64Array(vectors[0]?.length ?? 0)
  for (const vector of vectors) {
    const length = lengthOf(vector)
    for (let at = 0; at < sum.length; at++) sum[at] = (sum[at] ?? 0) + (vector[at] ?? 0) / length
  }
  return quantise(sum)
}

/** One centre for all of a long session would blur its topics. */
const PASSAGES_PER_CENTRE = 16

/** A session's centres, by which it is shortlisted: one for each run of its passages. */
export const centresOf = (vectors: ReadonlyArray<Vector>): ReadonlyArray<Vector> =>
  Arr.chunksOf(vectors.filter(isReadable), PASSAGES_PER_CENTRE).map(centreOf).filter(isReadable)

// Each model has its own scale: unrelated texts have a cosine near 0 for one, and near 0.75 for another.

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
