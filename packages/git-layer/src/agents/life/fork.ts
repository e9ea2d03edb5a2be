import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import type { ForkLimits } from "forkleaf/core"
import { inLayout, isKeeper, pathsClearedAtBirth } from "#core/dialog"
import { type Agent, branchNameOf, isAgent, isLive, listBranches, LIVE, RETIRED } from "../../repo/branches.ts"
import { DEFAULT_ROLE } from "../../repo/commitMessages.ts"
import { findDispatch } from "../../repo/commits.ts"
import { pickAgent } from "../../repo/lookUp.ts"
import { outside, type Read } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { uncommittedPaths } from "../../repo/worktree.ts"
import { withLineageLock } from "../../writing/writer.ts"
import { childOfKey, newChildId } from "./childIds.ts"
import { createAgent, type Dispatched, type NewAgent } from "./createAgent.ts"
import { type ForkPoint, resolveForkPoint, tipOf } from "./forkPoint.ts"
import { requireWithinLimits } from "./limits.ts"
import { decodeForkOptions, type ForkOptions } from "./options.ts"

export const fork = Effect.fn("Agents.fork")(function* (
  repo: Repository,
  parent: string,
  given: unknown,
  limits: ForkLimits,
) {
  const options = yield* decodeForkOptions(given)
  const keepers = options.keepers ?? limits.keepers
  return yield* withLineageLock(repo, forkLocked(repo, parent, options, { ...limits, keepers }))
})

const forkLocked = Effect.fnUntraced(function* (
  repo: Repository,
  wanted: string,
  options: ForkOptions,
  limits: ForkLimits,
) {
  const { role = DEFAULT_ROLE, key, once, from } = options
  const known = (yield* listBranches(repo, LIVE, ...(key === undefined ? [] : [RETIRED]))).filter(isAgent)
  const live = known.filter(isLive)
  const parent = yield* pickAgent(repo, live, wanted)
  const tip = yield* tipOf(repo, parent)
  // This is the one step that grows with the parent's files, so it runs beside the others.
  const leftOut = Fiber.join(
    yield* Effect.forkScoped(uncommittedWork(repo, parent, tip, from), { startImmediately: true }),
  )

  const earlier = key === undefined ? undefined : childOfKey(once ? known : live, parent.id, key)
  if (earlier !== undefined) return yield* asDispatched(repo, earlier, yield* leftOut)

  yield* requireWithinLimits(repo, parent, role, live, limits)
  const id = newChildId(known, parent.id, key, yield* DateTime.now)
  const child = planChild(
    repo,
    { id, role, parentsWorktree: parent.worktree, ...(yield* beginningOf(repo, tip, from)) },
    limits,
  )
  return yield* createAgent(repo, child, options, leftOut)
}, Effect.scoped)

/** What the child's record does not get is `core`'s rule. */
const planChild = (
  repo: Repository,
  child: Omit<NewAgent, "dialog" | "resumes" | "cleared">,
  { keepers }: ForkLimits,
): NewAgent => {
  const { role, layout } = child
  return {
    ...child,
    dialog: isKeeper(role, { keepers }) ? "kept" : "pruned",
    resumes: false,
    cleared: [...pathsClearedAtBirth(role, { keepers, layout }), ...repo.workspacePaths(layout)],
  }
}

/** A commit that gives only files goes with the parent's record, unless that has to be on the branch. */
const beginningOf = Effect.fnUntraced(function* (repo: Repository, tip: ForkPoint, from: string | undefined) {
  const point = from === undefined ? tip : yield* resolveForkPoint(repo, from)
  const { work, record, layout = tip.layout ?? "flat" } = point
  if (record !== undefined) return { work, record, layout }
  return tip.record === tip.work
    ? { work, record: work, layout }
    : { work, record: tip.record, layout: "nested" as const, from: work }
})

/** A child starts from a commit, so it lacks these. A transcript on the branch is passed over: it is long, and no work. */
const uncommittedWork = (
  repo: Repository,
  parent: Agent,
  { layout = "flat" }: ForkPoint,
  from: string | undefined,
): Read<ReadonlyArray<string>> =>
  uncommittedPaths(repo, from === undefined ? parent.worktree : null, outside([inLayout("messages", layout)]))

const asDispatched = Effect.fnUntraced(function* (repo: Repository, child: Agent, leftOut: ReadonlyArray<string>) {
  const { id, record, worktree } = child
  const { commit } = (yield* findDispatch(repo, child)) ?? record
  const dispatched: Dispatched = { id, branch: branchNameOf(id), record: record.ref, commit, worktree, leftOut }
  return dispatched
})
