// From what a user typed, an id or a name, to an agent or a branch.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type { Layout } from "forkleaf/core"
import { inLayout, layoutOf } from "#core/dialog"
import { parseAgentId } from "#core/family/agentId"
import {
  type Agent,
  type Branch,
  branchNameOf,
  HEADS,
  isAgent,
  isLive,
  isOwnRecord,
  listBranches,
  LIVE,
  REMOTES,
  RETIRED,
} from "./branches.ts"
import { AgentNotFound, AmbiguousName, RevisionNotFound } from "./errors.ts"
import { decodeRequest } from "./InvalidRequest.ts"
import { makeMemo } from "./memo.ts"
import { layoutAt, type Read, readBlobs } from "./objects.ts"
import { noteAgent, readBranch } from "./recent.ts"
import type { Repository } from "./repository.ts"

export interface AgentHeader {
  readonly layout: Layout
  readonly goal: string
  readonly name: string | null
}

const HEADER_FILES = ["goal.md", "name"].flatMap((file) => [file, inLayout(file, "nested")])

const parseHeader = (blobs: ReadonlyArray<string | undefined>): AgentHeader => {
  const read = (path: string) => blobs[HEADER_FILES.indexOf(path)]
  const layout = layoutOf((path) => read(path) !== undefined)
  return { layout, goal: read(inLayout("goal.md", layout)) ?? "", name: read(inLayout("name", layout))?.trim() || null }
}

/** By the commit of a record, which never changes. */
const headers = makeMemo<AgentHeader>()

/** Each agent with what its record says about it, in one process at most. */
export const withHeaders = Effect.fnUntraced(function* (repo: Repository, agents: ReadonlyArray<Agent>) {
  const known = headers(repo)
  const unread = agents.map(({ record }) => record.commit).filter((commit) => !known.has(commit))
  const blobs = yield* readBlobs(
    repo,
    unread.flatMap((commit) => HEADER_FILES.map((path) => `${commit}:${path}`)),
  )
  for (const [commit, files] of Arr.zip(unread, Arr.chunksOf(blobs, HEADER_FILES.length)))
    known.set(commit, parseHeader(files))
  return agents.map((agent): Agent & AgentHeader => ({
    ...agent,
    ...(known.get(agent.record.commit) ?? parseHeader([])),
  }))
})

/** A record that stands apart is always nested, so that its paths are those of `.forkleaf/` in the worktree. */
export const layoutOfAgent = (repo: Repository, agent: Agent): Read<Layout> =>
  isOwnRecord(agent) ? layoutAt(repo, agent.commit) : Effect.succeed("nested")

/** The agent of that id or name, if there is one. A live agent's name hides a retired one's. */
export const lookUpAgent = Effect.fnUntraced(function* (
  repo: Repository,
  among: ReadonlyArray<Branch>,
  wanted: string,
) {
  const agents = among.filter(isAgent)
  for (const group of [agents.filter(isLive), agents.filter((agent) => !isLive(agent))]) {
    const exact = group.find(({ id }) => id === wanted || branchNameOf(id) === wanted)
    if (exact !== undefined) return exact
    const named = (yield* withHeaders(repo, group)).filter(({ name }) => name === wanted.trim())
    if (named.length > 1) return yield* new AmbiguousName({ agent: wanted, ids: named.map(({ id }) => id) })
    if (named[0] !== undefined) return named[0]
  }
  return undefined
})

const Named = Schema.Struct({ agent: Schema.String })

/** Every method that takes an agent comes here, so this is where that argument is decoded. */
export const pickAgent = Effect.fnUntraced(function* (repo: Repository, among: ReadonlyArray<Branch>, wanted: string) {
  yield* decodeRequest("Agents", Named, { agent: wanted })
  const agent: Agent = (yield* lookUpAgent(repo, among, wanted)) ?? (yield* new AgentNotFound({ agent: wanted }))
  yield* Effect.annotateCurrentSpan("forkleaf.agent", agent.id)
  noteAgent(repo, agent)
  return agent
})

export const isId = (wanted: string): boolean => Predicate.isString(wanted) && parseAgentId(wanted).length > 0

export const findAgent = Effect.fnUntraced(function* (repo: Repository, wanted: string) {
  const among = isId(wanted)
    ? Arr.fromNullishOr(yield* readBranch(repo, LIVE + wanted))
    : yield* listBranches(repo, LIVE)
  return yield* pickAgent(repo, among, wanted)
})

export const findLiveOrRetired = Effect.fnUntraced(function* (repo: Repository, wanted: string) {
  const live = isId(wanted) ? yield* readBranch(repo, LIVE + wanted) : undefined
  return yield* pickAgent(repo, live ? [live] : yield* listBranches(repo, LIVE, RETIRED), wanted)
})

/** A branch by its name, or else an agent by its id or name. */
export const pickBranch = Effect.fnUntraced(function* (repo: Repository, among: ReadonlyArray<Branch>, wanted: string) {
  const branch: Branch =
    among.find(({ ref }) => ref === wanted || ref === HEADS + wanted) ??
    (yield* lookUpAgent(repo, among, wanted)) ??
    among.find(({ ref }) => ref === REMOTES + wanted) ??
    (yield* new RevisionNotFound({ revision: wanted, wanted: "branch" }))
  return branch
})
