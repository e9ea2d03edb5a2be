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
