// What `from` names: some work, and perhaps the record of a conversation that went with it.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { branchScopedPaths, type Layout } from "forkleaf/core"
import { inLayout, layoutOf } from "#core/dialog"
import {
  type Agent,
  HEADS,
  isAgent,
  isLive,
  listBranches,
  LIVE,
  nameOf,
  REMOTES,
  RETIRED,
} from "../../repo/branches.ts"
import { type Dispatch, transferMessage } from "../../repo/commitMessages.ts"
import { listDispatches, resolveCommit, workAt } from "../../repo/commits.ts"
import { RevisionNotFound } from "../../repo/errors.ts"
import { layoutOfAgent, lookUpAgent } from "../../repo/lookUp.ts"
import { existingPaths } from "../../repo/objects.ts"
import { originOf, USUAL_BRANCHES } from "../../repo/origins.ts"
import type { Repository } from "../../repo/repository.ts"
import { lineOf } from "../../runner/command.ts"
import { deleting, writeCommit } from "../../writing/writeCommits.ts"
import { requireRecord } from "../../writing/writer.ts"

export interface ForkPoint {
  readonly work: string
  /** The commit of an agent's record, which may be the work itself. Nothing, if there are only files. */
  readonly record: string | undefined
  /** The layout that a record on this very commit has or needs. Nothing, if either will do. */
  readonly layout: Layout | undefined
}

export const tipOf = Effect.fnUntraced(function* (repo: Repository, agent: Agent) {
  if (isLive(agent)) yield* requireRecord(repo, agent)
  const point: ForkPoint = {
    work: agent.commit,
    record: agent.record.commit,
    layout: yield* layoutOfAgent(repo, agent),
  }
  return point
})

/** A commit that is not one of a record that stands apart. It may still have an agent's dialog in its tree. */
const pointAt = Effect.fnUntraced(function* (repo: Repository, commit: string) {
  const atTheTop = yield* existingPaths(repo, commit, [".", inLayout("goal.md", "nested")])
  // On macOS and Windows, a project's Skills/ and an agent's skills/ would be one folder.
  const ownPaths = [...branchScopedPaths("flat"), inLayout("goal.md", "nested")]
  const found = atTheTop.filter((path) => ownPaths.includes(path.toLowerCase()))
  const layout = layoutOf((path) => found.includes(path))
  // A project may have a goal.md of its own.
  const isAgents =
    found.includes(inLayout("goal.md", layout)) && (yield* listDispatches(repo, commit, ["-1"])).length > 0
  const point: ForkPoint = isAgents
    ? { work: commit, record: commit, layout }
    : { work: commit, record: undefined, layout: found.length > 0 ? "nested" : undefined }
  return point
})

/** As in git, a branch or a tag wins over an agent's name. */
export const resolveForkPoint = Effect.fnUntraced(function* (repo: Repository, from: string) {
  const commit = yield* resolveCommit(repo, "resolve fork point", from)
  const name = from.replace(/^(refs\/)?heads\//, "")
  if (commit === undefined || name.startsWith("agents/")) {
    const agent = yield* lookUpAgent(repo, yield* listBranches(repo, LIVE, RETIRED), name)
    if (agent !== undefined) return yield* tipOf(repo, agent)
  }
  if (commit === undefined) return yield* new RevisionNotFound({ revision: from, wanted: "commit" })
  const work = workAt(commit)
  const point: ForkPoint = { work, record: commit.commit, layout: "nested" }
  return work === commit.commit ? yield* pointAt(repo, work) : point
})

const originAt = (repo: Repository, record: string) =>
  Effect.map(listDispatches(repo, record), (found) => originOf(found.toReversed()))

/** The work of a commit that has dialog in its tree and its history, as a commit that has none. */
export const withoutDialog = Effect.fnUntraced(function* (repo: Repository, { work, layout = "flat" }: ForkPoint) {
  const { births, project = work } = yield* originAt(repo, work)
  const tree = lineOf(yield* repo.git("read", ["rev-parse", `${work}^{tree}`]))
  const message = transferMessage({ name: births.at(-1)?.id ?? "", commit: work })
  const commit = yield* writeCommit(repo, { parents: [project], tree, edits: deleting(repo.ownPaths(layout)), message })
  return { work: commit, project }
})

/** What a new root notes about the project, so that a transfer can tell the project's commits from its work. */
export const projectAt = Effect.fnUntraced(function* (repo: Repository, from: string, work: string) {
  const ask = (...args: ReadonlyArray<string>) =>
    Effect.map(repo.git("read", args, { cwd: repo.folder, okExitCodes: [1] }), lineOf)
  const [ref, heads] = yield* Effect.all(
    [ask("rev-parse", "-q", "--verify", "--symbolic-full-name", "--end-of-options", from), listBranches(repo, HEADS)],
    { concurrency: "unbounded" },
  )
  const ofProject = heads.filter((branch) => !branch.ref.startsWith(LIVE)).map(nameOf)
  const noted = (found: Pick<Dispatch, "from" | "project">, first: string | undefined) => ({
    ...found,
    branches: [...new Set([...Arr.fromNullishOr(first), ...Arr.intersection(USUAL_BRANCHES, ofProject), ...ofProject])],
  })
  if (/^refs\/(heads|remotes)\//.test(ref) && !ref.startsWith(LIVE)) {
    const name = ref.replace(/^refs\/(heads|remotes)\//, "")
    return noted({ from: name }, name)
  }
  // A commit that only agents have is their work, which goes home with this root's.
  const holders = yield* listBranches(repo, `--contains=${work}`, HEADS, RETIRED, REMOTES, "refs/tags/")
  const [holder] = holders.every(isAgent) ? holders : []
  const origin = holder && (yield* originAt(repo, holder.record.commit))
  const [checkedOut] = holders.filter((branch) => !isAgent(branch) && branch.worktree === repo.home).map(nameOf)
  return noted({ project: origin?.project }, origin?.branches[0] ?? checkedOut)
})
