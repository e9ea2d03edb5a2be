// An agent is two refs. Its work is the branch `agents/<id>`, on which anyone may use any git command. Its record holds
// its goal and its dialog, and only forkleaf writes there. In a litany workspace, and in a family that forkleaf 0.1
// started, the two are the same ref.
import { join } from "node:path"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { parseAgentId } from "#core/family/agentId"
import { recordsOf } from "../runner/command.ts"
import { WORK_TRAILER } from "./commitMessages.ts"
import { exists, retryWhile } from "./disk.ts"
import type { Repository } from "./repository.ts"
import { isAnothers } from "./worktree.ts"

export const HEADS = "refs/heads/"
export const LIVE = `${HEADS}agents/`
export const REMOTES = "refs/remotes/"
export const RECORDS = "refs/forkleaf/agents/"
export const RETIRED = "refs/forkleaf/retired/"

export interface Tip {
  readonly ref: string
  readonly commit: string
}

export interface Branch extends Tip {
  readonly worktree: string | null
  /** Set if it is an agent's, live or retired. */
  readonly id: string | undefined
}

/** As a branch, an agent is its work. */
export interface Agent extends Branch {
  readonly id: string
  readonly record: Tip
  /** The work's tree and time, if it has a branch. If someone deleted that, `commit` is the last work on record. */
  readonly head: { readonly tree: string; readonly epochSeconds: number } | undefined
  /** The work that the record's last commit names. */
  readonly recordedWork: string
}

export const isAgent = (branch: Branch): branch is Agent => branch.id !== undefined

export const isLive = ({ ref }: Branch): boolean => ref.startsWith(LIVE)

/** Its dialog is on its branch. */
export const isOwnRecord = ({ ref, commit, record }: Agent): boolean => record.ref === ref && record.commit === commit

export const branchNameOf = (id: string): string => `agents/${id}`

/** An agent's id, or a branch's short name. */
export const nameOf = ({ id, ref }: Branch): string => id ?? ref.replace(/^refs\/(heads|remotes)\//, "")

const idOf = (ref: string): string | undefined =>
  [LIVE, RECORDS, RETIRED]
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

/** One ref, as git lists it. */
interface Listed extends Branch {
  readonly head: NonNullable<Agent["head"]>
  /** The work that a record's commit names. Any other commit is its own work. */
  readonly work: string
}

const FIELDS = [
  "%(refname) %(objectname) %(tree) %(committerdate:unix) %(parent)",
  `%(trailers:key=${WORK_TRAILER},valueonly)`,
  "%(worktreepath)",
]

const parseListed = (repo: Repository, [line = "", trailer = "", path = ""]: ReadonlyArray<string>): Listed => {
  const [ref = "", commit = "", tree = "", time, , second] = line.trim().split(" ")
  const head = { tree, epochSeconds: Number(time) }
  return {
    ref,
    commit,
    worktree: worktreeAt(repo, path),
    id: idOf(ref),
    head,
    work: trailer === "" ? commit : (second ?? trailer.trim()),
  }
}

const pairUp = (listed: ReadonlyArray<Listed>): ReadonlyArray<Branch> => {
  const byRef = new Map(listed.map((one) => [one.ref, one]))
  const agentOf = (id: string, ref: string, record: Listed, branch: Listed | undefined): Agent => ({
    id,
    ref,
    commit: branch?.commit ?? record.work,
    worktree: branch?.worktree ?? null,
    head: branch?.head,
    record: { ref: record.ref, commit: record.commit },
    recordedWork: record.work,
  })
  const branches = listed.flatMap((one): ReadonlyArray<Branch> => {
    const { id, ref, commit, worktree } = one
    if (id === undefined) return ref.startsWith(RECORDS) ? [] : [{ id, ref, commit, worktree }]
    if (ref.startsWith(RETIRED)) return [agentOf(id, ref, one, undefined)]
    if (ref.startsWith(LIVE)) return [agentOf(id, ref, byRef.get(RECORDS + id) ?? one, one)]
    return byRef.has(LIVE + id) ? [] : [agentOf(id, LIVE + id, one, undefined)]
  })
  // By name, a child follows its parent.
  return branches.toSorted((a, b) => (a.ref < b.ref ? -1 : 1))
}

/** The records of the agents that a pattern for branches matches. */
const recordsMatching = (pattern: string): ReadonlyArray<string> =>
  pattern === HEADS || pattern.startsWith(LIVE) ? [RECORDS + pattern.slice(LIVE.length)] : []

/** The branches that match, each agent with its record, in one process. */
export const listBranches = Effect.fnUntraced(function* (repo: Repository, ...patterns: ReadonlyArray<string>) {
  const format = `--format=${FIELDS.map((field) => `${field}%00`).join("")}`
  const args = ["for-each-ref", format, ...patterns, ...patterns.flatMap(recordsMatching)]
  // git gives up if it meets a worktree that another process is making or deleting.
  const output = yield* repo.git("read", args).pipe(retryWhile(/commondir/))
  return pairUp(Arr.chunksOf(recordsOf(output), FIELDS.length).map((fields) => parseListed(repo, fields)))
})
