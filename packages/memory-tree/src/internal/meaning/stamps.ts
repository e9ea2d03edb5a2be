import { createHash } from "node:crypto"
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

export const stampedPassages = (text: LeafText, modelId: string): ReadonlyArray<StampedPassage> =>
  passagesOf(text).map((passage) => ({
    ...passage,
    digest: createHash("sha256").update(modelId).update(passage.text).digest().readInt32LE(),
  }))

const keyOf = ({ turn, start, end, digest }: Stamp): string => `${turn} ${start} ${end} ${digest}`

/** Those of `some` that are not among `others`. */
export const without = <A extends Stamp>(some: ReadonlyArray<A>, others: ReadonlyArray<Stamp>): ReadonlyArray<A> => {
  const known = new Set(others.map(keyOf))
  return some.filter((stamp) => !known.has(keyOf(stamp)))
}
