// Measuring every centre of 25,000 sessions takes three times as long as a search by words. So the signs of their
// components are compared first, 32 at a time, and only the centres that agree most with the query are measured.
import { best } from "../search/shortlist.ts"
import { cosine, type Vector } from "./vectors.ts"

interface Centre {
  readonly leaf: number
  readonly vector: Vector
}

/** Every centre of a namespace, ready to be scanned. */
export type Centres = ReadonlyArray<Centre & { readonly signs: ReadonlyArray<number> }>

/** How many centres are measured for each that is wanted. */
const SURPLUS = 15

const signsOf = (vector: Vector): ReadonlyArray<number> => {
  const words: Array<number> = []
  for (let at = 0; at < vector.length; at++) {
    const isNegative = (vector[at] ?? 0) >>> 31
    words[at >> 5] = ((words[at >> 5] ?? 0) << 1) | isNegative
  }
  return words
}

/** Adds up the bits in pairs, then in fours, then in bytes. */
const bitCount = (word: number): number => {
  const pairs = word - ((word >>> 1) & 0x55555555)
  const fours = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333)
  return Math.imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24
}

const agreement = (a: ReadonlyArray<number>, b: ReadonlyArray<number>): number => {
  let same = 0
  for (let at = 0; at < a.length; at++) same += bitCount(~((a[at] ?? 0) ^ (b[at] ?? 0)))
  return same
}

const highest = <A>(all: ReadonlyArray<A>, count: number, scoreOf: (one: A) => number): ReadonlyArray<A> =>
  best([...all.keys()], new Float64Array(all.map(scoreOf)), count).flatMap((index) => all[index] ?? [])

export const toCentres = (stored: ReadonlyArray<Centre>): Centres =>
  stored.map(({ leaf, vector }) => ({ leaf, vector, signs: signsOf(vector) }))

/** The leaves of the nearest centres, nearest first. */
export const nearestAmong = (
  all: Centres,
  { vector, count, within }: { vector: Vector; count: number; within: ReadonlySet<number> | undefined },
): ReadonlyArray<number> => {
  const centres = within === undefined ? all : all.filter(({ leaf }) => within.has(leaf))
  const signs = signsOf(vector)
  const likely = highest(centres, count * SURPLUS, (centre) => agreement(signs, centre.signs))
  return highest(likely, count, (centre) => cosine(vector, centre.vector)).map(({ leaf }) => leaf)
}
