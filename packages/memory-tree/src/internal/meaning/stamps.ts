import type { LeafText } from "../tree/parts.ts"
import { type Passage, passagesOf, type Place } from "./passages.ts"
import type { Vector } from "./vectors.ts"

/** A passage's place, and a checksum of its words and its model. It tells whether a stored vector is still right. */
export interface Stamp extends Place {
  readonly digest: number
}

export interface StoredVector extends Stamp {
  readonly vector: Vector
}

export type StampedPassage = Passage & Stamp

/** The module is fetched here and not imported, since it is slow to load and a search does not need it. */
const checksumOf = (text: string): number =>
  process.getBuiltinModule("node:crypto").createHash("sha256").update(text).digest().readInt32LE()

export const stampedPassages = (text: LeafText, modelId: string): ReadonlyArray<StampedPassage> =>
  passagesOf(text).map((passage) => ({
    ...passage,
    digest: checksumOf(modelId + passage.text),
  }))

const keyOf = ({ turn, start, end, digest }: Stamp): string => `${turn} ${start} ${end} ${digest}`

/** Those of `some` that are not among `others`. */
export const without = <A extends Stamp>(some: ReadonlyArray<A>, others: ReadonlyArray<Stamp>): ReadonlyArray<A> => {
  const known = new Set(others.map(keyOf))
  return some.filter((stamp) => !known.has(keyOf(stamp)))
}
