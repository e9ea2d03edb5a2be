// The commits of many agents, read together: a process for each agent would make a long list slow.
import * as Effect from "effect/Effect"
import { type Agent, isOwnRecord } from "./branches.ts"
import { entryNameOf } from "./commitMessages.ts"
import {
  asDispatch,
  type Commit,
  type CommitChanges,
  type DispatchCommit,
  findDispatch,
  firstParentsOf,
  isMerge,
  listCommits,
  listDispatches,
  withChanges,
} from "./commits.ts"
import type { Change } from "./objects.ts"
import type { Repository } from "./repository.ts"

export interface AgentCommits {
  /** The commit that made the agent, if it has one. */
  readonly dispatch: DispatchCommit | undefined
  /** The dispatch commits that its record descends from, oldest first. Its own is the last. */
  readonly births: ReadonlyArray<DispatchCommit>
  /** The commits of its record, from its own dispatch commit to the tip. Without that commit, just the tip. */
  readonly commits: ReadonlyArray<Commit>
}

/** A record that is a branch goes back into the project's history, which may be long. */
const NOT_THE_PROJECT = ["--not", "--exclude=agents/*", "--branches", "--not"]

/** For an agent whose commits a branch of the project has too. */
const readCommits = Effect.fnUntraced(function* (repo: Repository, agent: Agent) {
  const dispatch = yield* findDispatch(repo, agent)
  const births = (yield* listDispatches(repo, dispatch?.commit ?? agent.record.commit)).toReversed()
  const revisions = [agent.record.commit, ...(dispatch?.parents ?? []).map((parent) => `^${parent}`)]
  const commits = yield* listCommits(repo, revisions, dispatch === undefined ? ["-1"] : ["--first-parent", "--reverse"])
  const found: AgentCommits = { dispatch, births, commits }
  return found
})

export const withCommits = Effect.fnUntraced(function* <A extends Agent>(repo: Repository, agents: ReadonlyArray<A>) {
  const tips = agents.map(({ record }) => record.commit)
  const flags = ["--first-parent", ...(agents.some(isOwnRecord) ? NOT_THE_PROJECT : [])]
  const listed = tips.length === 0 ? [] : yield* listCommits(repo, tips, flags)
  const graph = new Map(listed.map((commit) => [commit.commit, commit]))
  const dispatches = new Map(listed.flatMap(asDispatch).map((dispatch) => [dispatch.commit, dispatch]))
  return yield* Effect.forEach(agents, (agent) => {
    const line = firstParentsOf(graph, agent.record.commit)
    const births = line.flatMap(({ commit }) => dispatches.get(commit) ?? [])
    const dispatch = births.findLast(({ id }) => id === agent.id)
    const commits = line.slice(line.findLastIndex(({ commit }) => commit === dispatch?.commit))
    const found = dispatch === undefined ? readCommits(repo, agent) : Effect.succeed({ dispatch, births, commits })
    return Effect.map(found, (own): A & AgentCommits => ({ ...agent, ...own }))
  })
})

/** A span that turns out to need a closer look costs this many comparisons. */
const SPAN_LENGTH = 256

/** Cuts commits into spans of neighbours that each say that they add one entry. Any other commit stands alone. */
const spansOf = (commits: ReadonlyArray<Commit>): ReadonlyArray<ReadonlyArray<Commit>> => {
  const spans: Array<Array<Commit>> = []
  let open: Array<Commit> | undefined
  for (const commit of commits) {
    const addsEntry = !isMerge(commit) && entryNameOf(commit.message) !== undefined
    if (addsEntry && open !== undefined && open.length < SPAN_LENGTH && open.at(-1)?.commit === commit.parents[0]) {
      open.push(commit)
      continue
    }
    const span = [commit]
    spans.push(span)
    open = addsEntry ? span : undefined
  }
  return spans
}

/** Gives each commit of a span the file that its subject names. Nothing, if the span did anything else. */
const shareOut = (span: ReadonlyArray<Commit>, changes: ReadonlyArray<Change>) => {
  if (span.length === 1) return span.map((commit): CommitChanges => ({ ...commit, changes }))
  const added = changes.filter(({ before }) => before === undefined)
  const byName = new Map(added.map((change) => [change.path.replace(/^.*messages\/|\.\w+$/g, ""), change]))
  const shared = span.map((commit): CommitChanges => {
    const name = entryNameOf(commit.message) ?? ""
    const change = byName.get(name)
    byName.delete(name)
    return { ...commit, changes: change === undefined ? [] : [change] }
  })
  return changes.length === span.length && shared.every((one) => one.changes.length === 1) ? shared : undefined
}

/**
 * What each of `commits` did to the dialog at `paths`. To compare a folder of n entries at each of n commits would
 * take quadratic time, so whole spans of appends are compared at once.
 */
export const withDialogChanges = Effect.fnUntraced(function* (
  repo: Repository,
  commits: ReadonlyArray<Commit>,
  paths: ReadonlyArray<string>,
) {
  const spans = spansOf(commits)
  const wholes = spans.flatMap((span) => span.slice(-1).map((last) => ({ ...last, parents: span[0]?.parents ?? [] })))
  const net = yield* withChanges(repo, wholes, paths)
  const shared = spans.map((span, index) => shareOut(span, net[index]?.changes ?? []))
  const unclear = spans.filter((_, index) => shared[index] === undefined)
  const oneByOne = (yield* withChanges(repo, unclear.flat(), paths)).values()
  return spans.flatMap((span, index) => shared[index] ?? span.flatMap(() => oneByOne.next().value ?? []))
})
