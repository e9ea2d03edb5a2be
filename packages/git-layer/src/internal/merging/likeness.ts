// People reword, squash and rebase, so a commit's message cannot be relied on to say where its change came from.
// The lines that it adds and removes still can.
import { isSame, type Version } from "../repo/objects.ts"
import type { Step } from "./fileHistories.ts"

export interface Likeness {
  /** The part, from 0 to 1, of the change of `original` that `copy` makes too. */
  readonly repeats: (copy: Step, original: Step) => number
  /** Whether `later` takes back any of the change of `earlier`. */
  readonly undoes: (later: Step, earlier: Step) => boolean
  /** Whether `later` does nothing but take back changes of the `earlier` ones. */
  readonly onlyUndoes: (later: Step, earlier: ReadonlyArray<Step>) => boolean
  /** The number of lines that only one of the two has, or -1 if they are the very same. */
  readonly distance: (a: Version | undefined, b: Version | undefined) => number
}

interface LineChange {
  readonly gained: ReadonlySet<string>
  readonly lost: ReadonlySet<string>
}

const without = (lines: ReadonlySet<string>, others: ReadonlySet<string>): ReadonlySet<string> =>
  new Set([...lines].filter((line) => !others.has(line)))

const countShared = (a: ReadonlySet<string>, b: ReadonlySet<string>): number => a.size - without(a, b).size

/** Compares the steps of one file. `texts` has its content by object id; without it, only whole versions compare. */
export const likenessOf = (texts: ReadonlyMap<string, string | undefined>): Likeness => {
  const linesOf = (version: Version | undefined): ReadonlySet<string> => {
    const text = texts.get(version?.id ?? "") ?? ""
    return new Set(text.split("\n").filter((line) => line.trim() !== ""))
  }
  const known = new Map<Step, LineChange>()
  const changeOf = (step: Step): LineChange => {
    const cached = known.get(step)
    if (cached !== undefined) return cached
    const before = linesOf(step.before)
    const after = linesOf(step.after)
    const change = { gained: without(after, before), lost: without(before, after) }
    known.set(step, change)
    return change
  }
  return {
    repeats: (copy, original) => {
      if (isSame(copy.after, original.after)) return 1
      const [a, b] = [changeOf(copy), changeOf(original)]
      const size = b.gained.size + b.lost.size
      return size === 0 ? 0 : (countShared(b.gained, a.gained) + countShared(b.lost, a.lost)) / size
    },
    undoes: (later, earlier) => {
      if (isSame(later.after, earlier.before)) return true
      const [a, b] = [changeOf(later), changeOf(earlier)]
      return countShared(b.gained, a.lost) + countShared(b.lost, a.gained) > 0
    },
    onlyUndoes: (later, earlier) => {
      const { gained, lost } = changeOf(later)
      const changes = earlier.map(changeOf)
      const restoresOnly = [...gained].every((line) => changes.some((change) => change.lost.has(line)))
      return restoresOnly && [...lost].every((line) => changes.some((change) => change.gained.has(line)))
    },
    distance: (a, b) => {
      if (isSame(a, b)) return -1
      const [ofA, ofB] = [linesOf(a), linesOf(b)]
      return ofA.size + ofB.size - 2 * countShared(ofA, ofB)
    },
  }
}
