// The two sides of a transfer or an update, with all that is read about them before they are compared.
import * as Effect from "effect/Effect"
import { ancestorsOf } from "#core/family/agentId"
import type { Known, Side } from "../../merging/comparison.ts"
import { type History, readHistory } from "../../merging/history.ts"
import { isCutOff } from "../../merging/home.ts"
import { withCommits } from "../../repo/agentCommits.ts"
import {
  type Agent,
  type Branch,
  HEADS,
  isAgent,
  isLive,
  isOwnRecord,
  listBranches,
  nameOf,
  REMOTES,
  RETIRED,
} from "../../repo/branches.ts"
import { invalid, refuse } from "../../repo/InvalidRequest.ts"
import { pickBranch, withHeaders } from "../../repo/lookUp.ts"
import type { Read } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"

/** Every branch that has a say in a transfer. */
export const listAllBranches = (repo: Repository): Read<ReadonlyArray<Branch>> =>
  listBranches(repo, HEADS, REMOTES, RETIRED)

export const isLocal = ({ ref }: Branch): boolean => ref.startsWith(HEADS)

export const isParentOf = (agent: Agent, { id }: Branch): boolean =>
  id !== undefined && id === ancestorsOf(agent.id).at(-1)

/** The branch that an agent exchanges work with: the one named, or else its parent, or a root's first branch. */
export const otherSideOf = Effect.fnUntraced(function* (
  repo: Repository,
  among: ReadonlyArray<Branch>,
  agent: Known,
  named: string | undefined,
) {
  if (named === undefined) {
    // A root that resumes another goes where that one went.
    const isFirstBranch = (one: Branch) => !isAgent(one) && nameOf(one) === agent.births[0]?.from
    const home = among.find(ancestorsOf(agent.id).length > 0 ? (one) => isParentOf(agent, one) : isFirstBranch)
    return home ?? (yield* refuse({ _tag: "NoTarget", agent: agent.id }))
  }
  const other = yield* pickBranch(repo, among, named)
  if (other.ref !== agent.ref) return other
  return yield* invalid(`${agent.id} is the branch that was named. Name the other branch, such as main.`)
})

/** Reads the layouts of those of `branches` that have their own files in their trees. */
export const readSides = Effect.fnUntraced(function* (repo: Repository, branches: ReadonlyArray<Branch>) {
  const headers = yield* withHeaders(repo, branches.filter(isAgent).filter(isLive).filter(isOwnRecord))
  return <B extends Branch>(branch: B): B & Side => {
    const layout = headers.find(({ ref }) => ref === branch.ref)?.layout
    return { ...branch, ownPaths: layout === undefined ? [] : repo.ownPaths(layout) }
  }
})

export const readAgent = Effect.fnUntraced(function* (repo: Repository, agent: Agent) {
  const [committed] = yield* withCommits(repo, [agent])
  const known: Known = (yield* readSides(repo, [agent]))({
    ...agent,
    dispatch: undefined,
    births: [],
    commits: [],
    ...committed,
  })
  return known
})

export const requireCommonPast = Effect.fnUntraced(function* (history: History, agent: Agent, other: Branch) {
  if (!(yield* isCutOff(history, agent, other))) return
  yield* refuse({ _tag: "ShallowClone", agent: agent.id, branch: nameOf(other) })
})

/** An agent's other side, and the history that the two share. */
export interface Pair {
  readonly history: History
  readonly other: Side
}

/** `at` is a commit of the agent's that its branch may no longer have. */
export const readPair = Effect.fnUntraced(function* (
  repo: Repository,
  branches: ReadonlyArray<Branch>,
  agent: Known,
  at: string,
  other: Branch,
) {
  const history = yield* readHistory(repo, branches, [agent], [other, { id: agent.id, commit: at }])
  yield* requireCommonPast(history, agent, other)
  return { history, other: (yield* readSides(repo, [other]))(other) }
})
