import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import { type Layout, parseAgentId } from "forkleaf/core"
import { inLayout, layoutOf } from "#core/rules"
import { recordsOf } from "../../runner/command.ts"
import { AgentNotFound, AmbiguousName, RevisionNotFound } from "../errors.ts"
import { exists, retryWhile } from "../system.ts"
import { readBlobs } from "./objects.ts"
import type { Repository } from "./repository.ts"
import { isAnothers } from "./worktree.ts"

export const HEADS = "refs/heads/"
export const LIVE = `${HEADS}agents/`
export const RETIRED = "refs/forkleaf/retired/"

export interface Branch {
  readonly ref: string
  readonly commit: string
  readonly worktree: string | null
  /** Set if it is an agent's, live or retired. */
  readonly id: string | undefined
}

export interface Agent extends Branch {
  readonly id: string
}

export const isAgent = (branch: Branch): branch is Agent => branch.id !== undefined

export const isLive = ({ ref }: Branch): boolean => ref.startsWith(LIVE)

export const branchNameOf = (id: string): string => `agents/${id}`

const idOf = (ref: string): string | undefined =>
  [LIVE, RETIRED]
    .flatMap((prefix) => (ref.startsWith(prefix) ? [ref.slice(prefix.length)] : []))
    .find((id) => parseAgentId(id).length > 0)

/** git names the git folder in place of a main worktree that lies elsewhere, and names worktrees that are gone. */
const worktreeAt = (repo: Repository, path: string): string | null => {
  if (path === repo.commonDir || join(path, ".git") === repo.commonDir) return repo.isBare ? null : repo.home
  if (path === "") return null
  const isOurs = Result.try(() => exists(join(path, ".git")) && !isAnothers(repo, path))
  // One that cannot be read is still there. Whoever writes to its branch will meet the error.
  return Result.getOrElse(isOurs, () => true) ? path : null
}

export const listBranches = Effect.fnUntraced(function* (repo: Repository, ...patterns: ReadonlyArray<string>) {
  const format = "--format=%(objectname) %(refname) %(worktreepath)%00"
  // git gives up if it meets a worktree that another process is making or deleting.
  const output = yield* repo.git("read", ["for-each-ref", format, ...patterns]).pipe(retryWhile(/commondir/))
  return recordsOf(output).map((record): Branch => {
    const [commit = "", ref = "", ...path] = record.trimStart().split(" ")
    return { ref, commit, worktree: worktreeAt(repo, path.join(" ")), id: idOf(ref) }
  })
})

export interface Card {
  readonly layout: Layout
  readonly goal: string
  readonly name: string | null
}

const CARD_FILES = ["goal.md", "name"].flatMap((file) => [file, inLayout(file, "nested")])

/** Each agent with what its own files say about it, in one process. */
export const withCards = Effect.fnUntraced(function* (repo: Repository, agents: ReadonlyArray<Agent>) {
  const names = agents.flatMap(({ commit }) => CARD_FILES.map((path) => `${commit}:${path}`))
  const blobs = yield* readBlobs(repo, names)
  return agents.map((agent, index): Agent & Card => {
    const read = (path: string) => blobs[index * CARD_FILES.length + CARD_FILES.indexOf(path)]
    const layout = layoutOf((path) => read(path) !== undefined)
    const name = read(inLayout("name", layout))?.trim() || null
    return { ...agent, layout, goal: read(inLayout("goal.md", layout)) ?? "", name }
  })
})

/** The agent of that id or name, if there is one. A live agent's name hides a retired one's. */
export const lookUpAgent = Effect.fnUntraced(function* (
  repo: Repository,
  among: ReadonlyArray<Branch>,
  wanted: string,
) {
  if (!Predicate.isString(wanted)) return undefined
  const agents = among.filter(isAgent)
  for (const group of [agents.filter(isLive), agents.filter((agent) => !isLive(agent))]) {
    const exact = group.find(({ id }) => id === wanted || branchNameOf(id) === wanted)
    if (exact !== undefined) return exact
    const named = (yield* withCards(repo, group)).filter(({ name }) => name === wanted.trim())
    if (named.length > 1) return yield* new AmbiguousName({ agent: wanted, ids: named.map(({ id }) => id) })
    if (named[0] !== undefined) return named[0]
  }
  return undefined
})

export const pickAgent = Effect.fnUntraced(function* (repo: Repository, among: ReadonlyArray<Branch>, wanted: string) {
  const agent: Agent = (yield* lookUpAgent(repo, among, wanted)) ?? (yield* new AgentNotFound({ agent: wanted }))
  yield* Effect.annotateCurrentSpan("forkleaf.agent", agent.id)
  return agent
})

export const findAgent = Effect.fnUntraced(function* (repo: Repository, wanted: string) {
  return yield* pickAgent(repo, yield* listBranches(repo, LIVE), wanted)
})

export const findLiveOrRetired = Effect.fnUntraced(function* (repo: Repository, wanted: string) {
  return yield* pickAgent(repo, yield* listBranches(repo, LIVE, RETIRED), wanted)
})

/** A branch by its name, or else an agent by its id or name. */
export const pickBranch = Effect.fnUntraced(function* (repo: Repository, among: ReadonlyArray<Branch>, wanted: string) {
  const branch: Branch =
    among.find(({ ref }) => ref === wanted || ref === HEADS + wanted) ??
    (yield* lookUpAgent(repo, among, wanted)) ??
    (yield* new RevisionNotFound({ revision: wanted, wanted: "branch" }))
  return branch
})
