// A transfer has one parent, so that no dialog becomes reachable through it. git therefore does not know what two
// branches have given each other. This file reads what each has done since they parted, to find that out.
import * as Effect from "effect/Effect"
import { parseAgentId } from "forkleaf/core"
import type { Branch } from "../repo/branches.ts"
import { isRevert, parseDispatch, workSourcesOf } from "../repo/commitMessages.ts"
import {
  type Commit,
  type CommitChanges,
  firstParentsOf,
  listCommits,
  listDispatches,
  withChanges,
} from "../repo/commits.ts"
import { outside } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"

export interface LineCommit extends CommitChanges {
  /** The agent that it was made for. A commit of the project has none. */
  readonly owner: string | undefined
  /** The place, in the other line, of the newest commit whose work it says that it took. */
  readonly took: number | undefined
  /** It names that commit itself, and not through a third branch. */
  readonly tookDirectly: boolean
  /** Set if its change is the project's or the other branch's, and so no work to bring there. It says how it came. */
  readonly borrowedBy: "birth" | "update" | undefined
}

/** A branch's commits since it parted from the other, oldest first. */
export type Line = ReadonlyArray<LineCommit>

/** Every commit that either branch has, or took work from, since they parted. */
export type Graph = ReadonlyMap<string, Commit>

const sourceCommitsOf = ({ message }: Commit): ReadonlyArray<string> =>
  workSourcesOf(message).map(({ commit }) => commit)

/** The commits whose work this one took, by a trailer or as a merge. */
const takenBy = (commit: Commit): ReadonlyArray<string> => [...sourceCommitsOf(commit), ...commit.parents.slice(1)]

export const readGraph = Effect.fnUntraced(function* (
  repo: Repository,
  tips: ReadonlyArray<string>,
  shared: ReadonlyArray<string>,
) {
  const graph = new Map<string, Commit>()
  const asked = new Set(shared)
  for (let next = tips; next.length > 0;) {
    // A clone may lack the commit that a trailer names.
    const commits = yield* listCommits(repo, [...next, ...[...asked].map((old) => `^${old}`)], ["--ignore-missing"])
    for (const tip of next) asked.add(tip)
    for (const commit of commits) graph.set(commit.commit, commit)
    next = commits.flatMap(sourceCommitsOf).filter((tip) => !graph.has(tip) && !asked.has(tip))
  }
  const whole: Graph = graph
  return whole
})

/** Finds a commit's place in a line. One that was reworded or squashed there is known by its tree. */
const placesIn = (graph: Graph, line: ReadonlyArray<Commit>): ((commit: string) => number | undefined) => {
  const byCommit = new Map(line.map(({ commit }, place) => [commit, place]))
  const byTree = new Map(line.map(({ tree }, place) => [tree, place]))
  return (commit) => byCommit.get(commit) ?? byTree.get(graph.get(commit)?.tree ?? "")
}

/** What each commit of `own` took from `other`, following the work through any third branch. */
const takingsOf = (graph: Graph, own: ReadonlyArray<Commit>, other: ReadonlyArray<Commit>) => {
  const placeOf = placesIn(graph, other)
  // What an earlier commit has reached is nothing new to a later one.
  const passed = new Set(own.map(({ commit }) => commit))
  return own.map((commit): Pick<LineCommit, "took" | "tookDirectly"> => {
    const named = takenBy(commit).flatMap((source) => placeOf(source) ?? [])
    const found = [...named]
    const ahead = [...takenBy(commit)]
    for (const reached of ahead) {
      const place = placeOf(reached)
      const third = graph.get(reached)
      if (place !== undefined) found.push(place)
      else if (third !== undefined && !passed.has(reached)) ahead.push(...third.parents, ...sourceCommitsOf(third))
      passed.add(reached)
    }
    const took = found.length === 0 ? undefined : Math.max(...found)
    return { took, tookDirectly: took !== undefined && named.includes(took) }
  })
}

/** A commit belongs to the agent of the last dispatch before it. */
const ownersOf = Effect.fnUntraced(function* (repo: Repository, branch: Branch, commits: ReadonlyArray<Commit>) {
  if (branch.id === undefined) return []
  const [first] = commits
  const start = first === undefined || parseDispatch(first.message) ? undefined : first.parents[0]
  const [earlier] = start === undefined ? [] : yield* listDispatches(repo, start, ["-1"])
  let owner = earlier?.id
  const owners = commits.map(({ message }) => (owner = parseDispatch(message)?.id ?? owner))
  // If its own dispatch commit was reworded or squashed away, nothing shows which commits are not the agent's.
  return owner === branch.id ? owners : commits.map(() => branch.id)
})

const borrowingOf = ({ message }: Commit, owner: string | undefined, other: Branch): LineCommit["borrowedBy"] => {
  if (owner === undefined || owner === other.id) return "birth"
  const [source, ...more] = workSourcesOf(message)
  if (source === undefined || more.length > 0) return undefined
  const isProjects = parseAgentId(source.name).length === 0
  return isProjects || source.name === other.id ? "update" : undefined
}

/** The line of `branch`, with what each commit did outside the `skipped` paths. */
export const readLine = Effect.fnUntraced(function* (
  repo: Repository,
  graph: Graph,
  branch: Branch,
  other: Branch,
  skipped: ReadonlyArray<string>,
) {
  const commits = firstParentsOf(graph, branch.commit)
  const takings = takingsOf(graph, commits, firstParentsOf(graph, other.commit))
  const owners = yield* ownersOf(repo, branch, commits)
  const changed = yield* withChanges(repo, commits, outside(skipped), ["--find-renames"])
  const line: Line = changed.map((commit, place) => ({
    ...commit,
    took: takings[place]?.took,
    tookDirectly: takings[place]?.tookDirectly ?? false,
    owner: owners[place],
    borrowedBy: borrowingOf(commit, owners[place], other),
  }))
  return line
})

/** Reverts that have since been reworded, squashed or rebased. Only the reflogs still know what they were. */
export const readFormerReverts = Effect.fnUntraced(function* (repo: Repository, graph: Graph, { ref }: Branch) {
  const ofTheProject = ["--walk-reflogs", "--ignore-missing", "--exclude=agents/*", "--branches"]
  const logged = yield* listCommits(repo, [ref], [...ofTheProject, "-i", "--grep=revert"])
  const former = logged.filter(({ commit, message }) => isRevert(message) && !graph.has(commit))
  const unplaced = { owner: undefined, took: undefined, tookDirectly: false, borrowedBy: undefined }
  const line: Line = (yield* withChanges(repo, former, [])).map((commit) => ({ ...commit, ...unplaced }))
  return line
})
