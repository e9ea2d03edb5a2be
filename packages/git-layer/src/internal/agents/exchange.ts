// What `diff`, `transfer` and `update` share: the two sides, and the plan that `diff` shows and `transfer` carries out.
import * as Effect from "effect/Effect"
import { ancestorsOf, COMPACTOR_ROLE } from "#core/rules"
import { lineOf } from "../../runner/command.ts"
import { InvalidRequest, RevisionNotFound } from "../errors.ts"
import { recordSent } from "../merging/ledger.ts"
import { filesSent, filesWithMarkers, type Merged, mergeWork, originalPathOf } from "../merging/merge.ts"
import { requireOnBranch } from "../repo/activity.ts"
import { type Agent, type Branch, HEADS, pickBranch } from "../repo/branches.ts"
import type { Source } from "../repo/commitMessages.ts"
import { type DispatchCommit, findDispatch, listCommits } from "../repo/commits.ts"
import { layoutAt, pathsOf } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { requireLinked, uncommittedPaths } from "../repo/worktree.ts"
import { applying, type Edit } from "../writing/writeCommits.ts"
import { ownWork, prepareCompaction } from "./compaction.ts"
import { strayFiles, workOnOwnPaths } from "./leftOut.ts"

export const sourceOf = ({ id, ref, commit }: Branch): Source => ({ name: id ?? ref.slice(HEADS.length), commit })

const isParentOf = (agent: Agent, { id }: Branch): boolean => id !== undefined && id === ancestorsOf(agent.id).at(-1)

/** The branch that an agent exchanges work with: the one named, or else its parent. */
export const otherSideOf = Effect.fnUntraced(function* (
  repo: Repository,
  branches: ReadonlyArray<Branch>,
  agent: Agent,
  named: string | undefined,
) {
  const refuse = (why: string) =>
    new InvalidRequest({ message: `${agent.id} ${why}. Name the other branch, such as main.` })
  if (named !== undefined) {
    const other = yield* pickBranch(repo, branches, named)
    return other.ref === agent.ref ? yield* refuse("is the branch that was named") : other
  }
  if (ancestorsOf(agent.id).length === 0) return yield* refuse("is a root")
  return branches.find((branch) => isParentOf(agent, branch)) ?? (yield* refuse("has outlived its parent"))
})

export const mergeOrRefuse = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent,
  other: Branch,
  direction: "transfer" | "update",
) {
  const merged = yield* mergeWork(repo, agent, other, direction)
  if (merged !== undefined) return merged
  const message =
    `This clone is shallow, and lacks the history that shows what ${agent.id} and ${sourceOf(other).name} share. ` +
    `Nothing was changed. Run "git fetch --unshallow", and try again.`
  return yield* new InvalidRequest({ message })
})

/** Called before the commit: a version that the ledger lists in vain does less harm than one that it lacks. */
export const enterInLedger = Effect.fnUntraced(function* (repo: Repository, merged: Merged, target: Branch) {
  yield* recordSent(repo, yield* filesSent(repo, merged), target.ref)
})

/** One of the agent's own commits, such as the one that was reviewed. */
const resolveOwnCommit = Effect.fnUntraced(function* (repo: Repository, agent: Agent, at: string) {
  const args = ["rev-parse", "-q", "--verify", "--end-of-options", `${at}^{commit}`]
  const commit = at.includes("\0") ? "" : lineOf(yield* repo.git("read", args, { okExitCodes: [1] }))
  if (!/^[\da-f]+$/.test(commit)) return yield* new RevisionNotFound({ revision: at, wanted: "commit" })
  const isOnBranch = (yield* listCommits(repo, [commit, `^${agent.commit}`], ["-1"])).length === 0
  if (isOnBranch && (yield* findDispatch(repo, { id: agent.id, commit })) !== undefined) return commit
  const message = `${at} is not one of the commits of ${agent.id}. Review its work again, and use the commit of that diff.`
  return yield* new InvalidRequest({ message })
})

/** The agent's side of a transfer. */
export interface Offer {
  /** Its `commit` is the one to bring, which need not be the tip. */
  readonly agent: Agent
  /** Set for a compactor. */
  readonly compaction: DispatchCommit | undefined
  readonly leftOut: ReadonlyArray<string>
}

export const readOffer = Effect.fnUntraced(function* (repo: Repository, live: Agent, at: string | undefined) {
  yield* requireLinked(repo, live)
  yield* requireOnBranch(repo, live)
  const agent = at === undefined ? live : { ...live, commit: yield* resolveOwnCommit(repo, live, at) }
  const dispatch = yield* findDispatch(repo, agent)
  const compaction = dispatch?.role === COMPACTOR_ROLE ? dispatch : undefined
  const layout = yield* layoutAt(repo, agent.commit)
  const isWorker = dispatch !== undefined && compaction === undefined
  const leftOut = [
    ...(yield* uncommittedPaths(repo, agent.worktree)),
    ...(yield* strayFiles(repo, agent.commit, layout)),
    ...(isWorker ? yield* workOnOwnPaths(repo, dispatch.commit, agent.commit, layout) : []),
    ...(agent.commit === live.commit ? [] : yield* ownWork(repo, agent.commit, live.commit, layout)),
  ]
  const offer: Offer = { agent, compaction, leftOut }
  return offer
})

/** What a transfer would do to its target. */
interface Plan {
  readonly edits: ReadonlyArray<Edit>
  readonly paths: ReadonlyArray<string>
  readonly conflicts: ReadonlyArray<string>
  /** The files that still hold the markers of an update. */
  readonly marked: ReadonlyArray<string>
  readonly leftOut: ReadonlyArray<string>
  /** A compaction merges nothing. */
  readonly merged: Merged | undefined
}

const distinct = (paths: ReadonlyArray<string>): ReadonlyArray<string> => [...new Set(paths)]

export const planTransfer = Effect.fnUntraced(function* (repo: Repository, offer: Offer, target: Branch) {
  const { agent, compaction } = offer
  if (compaction === undefined) {
    const merged = yield* mergeOrRefuse(repo, agent, target, "transfer")
    const { changes } = merged
    const conflicts = distinct(merged.conflicts.map(originalPathOf))
    const marked = changes.length === 0 ? [] : yield* filesWithMarkers(repo, merged)
    const leftOut = distinct(offer.leftOut)
    return { edits: applying(changes), paths: pathsOf(changes), conflicts, marked, leftOut, merged } satisfies Plan
  }
  if (!isParentOf(agent, target)) {
    const message = "A compactor's summaries are dialog. Transfer them only to its parent."
    return yield* new InvalidRequest({ message })
  }
  const { leftOut, ...landing } = yield* prepareCompaction(repo, agent, compaction, target)
  return { ...landing, marked: [], leftOut: distinct([...offer.leftOut, ...leftOut]), merged: undefined } satisfies Plan
})
