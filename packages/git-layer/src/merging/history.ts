// All that decides a transfer: commits and sendings. No reflog is read, so the same refs always give the same result.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { ancestorsOf, parseAgentId } from "#core/family/agentId"
import type { AgentCommits } from "../repo/agentCommits.ts"
import { type Agent, type Branch, isAgent, isOwnRecord, nameOf, REMOTES } from "../repo/branches.ts"
import { type Source, subjectOf, workSourcesOf } from "../repo/commitMessages.ts"
import { type Commit, listCommits } from "../repo/commits.ts"
import { originOf, USUAL_BRANCHES } from "../repo/origins.ts"
import type { Repository } from "../repo/repository.ts"
import { type Graph, readGraph } from "./graph.ts"
import { listSendings, type Sending } from "./sendings.ts"
import { openTrees, type Trees } from "./trees.ts"

export interface History {
  readonly repo: Repository
  readonly trees: Trees
  readonly graph: Graph
  readonly branches: ReadonlyArray<Branch>
  readonly branchesNamed: (name: string) => ReadonlyArray<Branch>
  /** Those of the agents that were asked about, and of the families that they have exchanged work with. Oldest first. */
  readonly sendings: ReadonlyArray<Sending>
  /** The commits that name a sending: its landing, and copies of that. Newest first. */
  readonly carriersOf: (sending: Sending) => ReadonlyArray<string>
  readonly nextOrder: number
}

export const isAgentName = (name: string | undefined): boolean => parseAgentId(name ?? "").length > 0

const familiesOf = (...names: ReadonlyArray<string | undefined>): ReadonlyArray<string> =>
  names.flatMap((name) => (name !== undefined && isAgentName(name) ? [ancestorsOf(name)[0] ?? name] : []))

/** Adds to `families` all that have exchanged work with them, and gives their sendings. */
const relatedTo = (families: Set<string>, all: ReadonlyArray<Sending>): ReadonlyArray<Sending> => {
  const ends = all.map(({ from, to }) => familiesOf(from, to))
  const isRelated = (pair: ReadonlyArray<string> = []) => pair.some((family) => families.has(family))
  for (let known = 0; known < families.size;) {
    known = families.size
    for (const family of ends.filter(isRelated).flat()) families.add(family)
  }
  return all.filter((_, index) => isRelated(ends[index]))
}

/** Finds a branch of the project by its name, with its copies on remotes. A repository may have thousands. */
const byName = (branches: ReadonlyArray<Branch>): History["branchesNamed"] => {
  const index = new Map<string, Array<Branch>>()
  for (const branch of branches.filter((one) => !isAgent(one))) {
    const name = nameOf(branch)
    const names = branch.ref.startsWith(REMOTES) ? [name, name.replace(/^.*?\//, "")] : [name]
    for (const one of names) index.set(one, [...(index.get(one) ?? []), branch])
  }
  return (name) => index.get(name) ?? []
}

interface Named extends Source {
  readonly by: Commit
  /** litany wrote it, with no trailer. */
  readonly isGuessed?: boolean
}

/** litany's transfer names only the agent. The source is that agent's last commit before it. */
const litanySourceOf = (graph: Graph, branches: ReadonlyArray<Branch>, by: Commit): ReadonlyArray<Named> => {
  const name = /^work-product transfer \[(.*)\]$/.exec(subjectOf(by.message))?.[1]
  const agent =
    name === undefined ? undefined : branches.filter(isAgent).find((one) => one.id === name && isOwnRecord(one))
  const source = agent && graph.lineTo(agent.commit).findLast(({ epochSeconds }) => epochSeconds <= by.epochSeconds)
  return name === undefined || source === undefined ? [] : [{ name, commit: source.commit, by, isGuessed: true }]
}

const namedSources = (graph: Graph, branches: ReadonlyArray<Branch>): ReadonlyArray<Named> =>
  [...graph.commits.values()].flatMap((by) => {
    if (by.message.includes("Forkleaf-Source")) return workSourcesOf(by.message).map((source) => ({ ...source, by }))
    return by.message.startsWith("work-product") ? litanySourceOf(graph, branches, by) : []
  })

/** A trailer without a sending, as forkleaf 0.1 wrote them, stands for one. They count as older than all the others. */
const sendingsFor = (named: ReadonlyArray<Named>, ownerOf: (commit: Commit) => string | undefined) => {
  const oldestFirst = named.toReversed().toSorted((a, b) => a.by.epochSeconds - b.by.epochSeconds)
  return oldestFirst.map(({ name, commit, by, isGuessed }, index): Sending => {
    const kind = by.message.startsWith("work-product update") ? "update" : "transfer"
    const ends = { from: name, to: ownerOf(by), source: commit, onto: by.parents[0] ?? "", landing: by.commit }
    // litany has no way to ask, so what its agents took out stays out.
    const declined = isGuessed ? [commit] : []
    return { id: commit, order: index - named.length, kind, ...ends, base: undefined, declined, conflicts: [] }
  })
}

/** One commit may be sent twice. A copy keeps its author's time, which tells which of the two landings it is a copy of. */
const carriersIn = (
  graph: Graph,
  named: ReadonlyArray<Named>,
  sendings: ReadonlyArray<Sending>,
): History["carriersOf"] => {
  const carriers = Arr.groupBy(named, ({ commit }) => commit)
  const landed = Arr.groupBy(
    sendings.filter(({ onto, landing }) => onto !== landing),
    ({ source }) => source,
  )
  const likeliest = ({ commit, by }: Named): ReadonlyArray<Sending> => {
    const all = landed[commit] ?? []
    const exact = all.filter(({ landing }) => landing === by.commit)
    const ofThatTime = all.filter(({ landing }) => graph.commits.get(landing)?.epochSeconds === by.epochSeconds)
    return [exact, ofThatTime].find((some) => some.length > 0) ?? all
  }
  return (sending) => {
    const copies = (carriers[sending.source] ?? []).filter((one) => likeliest(one).includes(sending))
    return [...copies.map(({ by }) => by.commit), sending.landing]
  }
}

/** Reads what is needed to compare each of `agents` with the `targets`, or with any branch that it has had to do with. */
export const readHistory = Effect.fnUntraced(function* (
  repo: Repository,
  branches: ReadonlyArray<Branch>,
  agents: ReadonlyArray<Agent & AgentCommits>,
  targets: ReadonlyArray<Pick<Branch, "id" | "commit">>,
) {
  const recorded = yield* listSendings(repo)
  const branchesNamed = byName(branches)
  const origins = agents.map(({ births }) => originOf(births))
  const starts = origins.flatMap(({ project }) => project ?? [])
  const births = origins.flatMap((origin) => origin.births)
  const ids = [...agents, ...targets, ...births].map(({ id }) => id)
  const families = new Set(familiesOf(...ids))
  const ofProject = [...new Set(origins.flatMap((origin) => origin.branches))].flatMap((name) => branchesNamed(name))
  const trunks = [...origins.map((origin) => origin.branches[0]), ...USUAL_BRANCHES]
  const isRecorded = new Set(recorded.map(({ source }) => source))
  const sources = new Set<string>()
  const missing = new Set<string>()

  // A trailer may name a commit that no ref read so far leads to, and that commit may have trailers of its own.
  while (true) {
    const related = relatedTo(families, recorded)
    const names = new Set([...related.flatMap(({ from, to }) => [from, to]), ...trunks])
    const partners = branches.filter((one) => names.has(nameOf(one)) || families.has(familiesOf(one.id)[0] ?? ""))
    const tips = [...agents, ...targets, ...partners].map(({ commit }) => commit)
    const needed = [
      ...tips,
      ...births.map(({ work }) => work),
      ...related.flatMap(({ source, onto, landing }) => [source, onto, landing]),
      ...sources,
    ]
    const others = [...ofProject, ...[...names].flatMap((name) => branchesNamed(name ?? ""))]
    const graph = yield* readGraph(
      repo,
      starts,
      needed,
      others.map(({ commit }) => commit),
    )

    const named = namedSources(graph, branches)
    const projectTips = [...others, ...targets.filter(({ id }) => id === undefined)]
    const ownerOf = ({ commit }: Commit) =>
      projectTips.some((tip) => graph.reaches(tip.commit, commit))
        ? undefined
        : partners.find((one) => isAgent(one) && graph.reaches(one.commit, commit))?.id
    const unrecorded = named.filter(({ name, commit, by }) => {
      if (isRecorded.has(commit) || missing.has(commit) || !graph.commits.has(by.parents[0] ?? "")) return false
      return families.has(familiesOf(name)[0] ?? "") || ownerOf(by) !== undefined
    })
    const unread = unrecorded.filter(
      ({ name, commit }) => !graph.commits.has(commit) || familiesOf(name).some((family) => !families.has(family)),
    )
    if (unread.length === 0) {
      const sendings = [...sendingsFor(unrecorded, ownerOf), ...related]
      const nextOrder = (recorded.at(-1)?.order ?? 0) + 1
      const trees = yield* openTrees(repo)
      const carriersOf = carriersIn(graph, named, sendings)
      const history: History = { repo, trees, graph, branches, branchesNamed, sendings, carriersOf, nextOrder }
      return history
    }
    const wanted = unread.map(({ commit }) => commit)
    const found = yield* listCommits(repo, wanted, ["--no-walk", "--ignore-missing"])
    for (const { commit } of found) sources.add(commit)
    for (const commit of wanted.filter((one) => !sources.has(one))) missing.add(commit)
    for (const family of familiesOf(...unread.map(({ name }) => name))) families.add(family)
  }
})
