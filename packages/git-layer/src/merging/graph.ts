// The commits that a transfer looks at, read in one process. They end at a floor that every side has.
import * as Effect from "effect/Effect"
import { type Commit, firstParentsOf, listCommits } from "../repo/commits.ts"
import { emptyTree } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { lineOf } from "../runner/command.ts"

export interface Graph {
  /** Children come before their parents. */
  readonly commits: ReadonlyMap<string, Commit>
  readonly treeOf: (commit: string) => string
  /** Whether `commit` is `tip` or one of its ancestors. */
  readonly reaches: (tip: string, commit: string) => boolean
  /** Whether it is so by first parents alone. */
  readonly isOnLine: (tip: string, commit: string) => boolean
  /** The commits that lead to `tip` by first parents, oldest first, from the last that `isFirst`. */
  readonly lineTo: (tip: string, isFirst?: (commit: Commit) => boolean) => ReadonlyArray<Commit>
  /** The newest commit that both have. */
  readonly mergeBase: (a: string, b: string) => string | undefined
}

const graphOf = (listed: ReadonlyArray<Commit>): Graph => {
  const commits = new Map(listed.map((commit) => [commit.commit, commit]))
  /** Follows the first `parents` of each commit, once for each tip. */
  const following = (parents: number) => {
    const ancestries = new Map<string, Set<string>>()
    return (tip: string, commit: string): boolean => {
      const found = ancestries.get(tip) ?? new Set([tip])
      if (!ancestries.has(tip)) {
        // A Set is iterated through what is added meanwhile.
        for (const one of found)
          for (const parent of commits.get(one)?.parents.slice(0, parents) ?? []) found.add(parent)
        ancestries.set(tip, found)
      }
      return found.has(commit)
    }
  }
  const reaches = following(Infinity)
  return {
    commits,
    treeOf: (commit) => commits.get(commit)?.tree ?? emptyTree(commit),
    reaches,
    isOnLine: following(1),
    lineTo: (tip, isFirst) => firstParentsOf(commits, tip, isFirst),
    mergeBase: (a, b) => listed.find(({ commit }) => reaches(a, commit) && reaches(b, commit))?.commit,
  }
}

/** A commit that all of `commits` have, if there is one. They go in groups, since a command line has a limit. */
const floorOf = Effect.fnUntraced(function* (repo: Repository, commits: ReadonlyArray<string>) {
  let [floor = "", ...rest] = new Set(commits)
  while (floor !== "" && rest.length > 0) {
    const args = ["merge-base", "--octopus", floor, ...rest.splice(0, 200)]
    floor = lineOf(yield* repo.git("read", args, { okExitCodes: [1] }))
  }
  return floor || undefined
})

/**
 * The history of the `needed` commits down to one that they all have, and as much of the `others` as lies above it.
 * That is usually where the agents started, which is tried first: to search for it would walk the history twice.
 */
export const readGraph = Effect.fnUntraced(function* (
  repo: Repository,
  starts: ReadonlyArray<string>,
  needed: ReadonlyArray<string>,
  others: ReadonlyArray<string>,
) {
  const above = (floor: string | undefined) => {
    const revisions = [...new Set([...starts, ...needed, ...others]), ...(floor === undefined ? [] : [`${floor}^!`])]
    return Effect.map(listCommits(repo, revisions, ["--topo-order", "--boundary"]), graphOf)
  }
  const likely = yield* floorOf(repo, starts)
  if (likely !== undefined) {
    const graph = yield* above(likely)
    if (needed.every((commit) => graph.reaches(commit, likely))) return graph
  }
  return yield* above(yield* floorOf(repo, [...starts, ...needed]))
})
