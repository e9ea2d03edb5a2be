// litany compacts by squashing an agent's commits into one, the base, and replaying the later ones on top of that.
// The squashed commits live on under the branches that were forked from them, the compactor's above all.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Order from "effect/Order"
import { ancestorsOf } from "#core/family/agentId"
import { LIVE, RETIRED } from "../../repo/branches.ts"
import { compactorOf, entryNameOf, parseDispatch, subjectOf } from "../../repo/commitMessages.ts"
import { type Commit, firstParentsOf, listCommits } from "../../repo/commits.ts"
import type { Repository } from "../../repo/repository.ts"

type Graph = ReadonlyMap<string, Commit>

/** litany squashes back to the agent's dispatch commit or to its last compaction, whichever is newer. */
const isBound = ({ message }: Commit): boolean =>
  parseDispatch(message) !== undefined || /^compaction (base|merge) \[/.test(message)

const spanTo = (graph: Graph, tip: string): ReadonlyArray<Commit> =>
  firstParentsOf(graph, tip, isBound).filter((commit) => !isBound(commit))

/** Without the compactor, another child may still hold the start of the span. The one that holds most is taken. */
const salvage = (graph: Graph, base: Commit, owner: string): ReadonlyArray<Commit> => {
  const isOwnEntry = ({ message }: Commit) =>
    entryNameOf(message) !== undefined && subjectOf(message).endsWith(`[${owner}]`)
  const forkPoints = [...graph.values()].flatMap(({ message, parents }) => (parseDispatch(message) ? parents : []))
  const spans = forkPoints.map((point) => spanTo(graph, point))
  const fitting = spans.filter((span) => span[0]?.parents[0] === base.parents[0] && span.some(isOwnEntry))
  return Arr.sortWith(fitting, (span) => span.length, Order.Number).at(-1) ?? []
}

/** A history with the squashed commits back in their places. */
interface Unsquashed {
  readonly commits: ReadonlyArray<Commit>
  /** Commits that were found without their compactor. The last of them may have been replayed, and so occur twice. */
  readonly salvaged: ReadonlySet<string>
  /** The compactors whose branches are gone. */
  readonly missing: ReadonlyArray<string>
}

const putBack = (commits: ReadonlyArray<Commit>, graph: Graph): Unsquashed => {
  const pointOf = new Map([...graph.values()].map(({ message, parents }) => [parseDispatch(message)?.id, parents[0]]))
  const salvaged = new Set<string>()
  const missing: Array<string> = []
  const spanOf = (base: Commit, compactor: string): ReadonlyArray<Commit> => {
    const point = pointOf.get(compactor)
    if (point !== undefined) return spanTo(graph, point)
    missing.push(compactor)
    const span = salvage(graph, base, ancestorsOf(compactor).at(-1) ?? "")
    for (const { commit } of span) salvaged.add(commit)
    return span
  }
  const restored = commits.flatMap((commit) => {
    const compactor = compactorOf(commit.message)
    const span = compactor === undefined ? [] : spanOf(commit, compactor)
    const last = span.at(-1)
    // Compared with the end of its span, a base shows just what the compaction removed.
    return last === undefined ? [commit] : [...span, { ...commit, parents: [last.commit] }]
  })
  return { commits: restored, salvaged, missing }
}

/** Puts back what litany has squashed among `commits`, which are oldest first. It costs nothing if there is no base. */
export const unsquash = Effect.fnUntraced(function* (repo: Repository, commits: ReadonlyArray<Commit>) {
  if (commits.every(({ message }) => compactorOf(message) === undefined)) return putBack(commits, new Map())
  const everyAgent = [LIVE, RETIRED, "refs/litany/"].map((prefix) => `--glob=${prefix}*`)
  const others = yield* listCommits(repo, [`^${commits.at(-1)?.commit}`], ["--first-parent", ...everyAgent])
  return putBack(commits, new Map(others.map((commit) => [commit.commit, commit])))
})
