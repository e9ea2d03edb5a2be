import { createHash, randomInt } from "node:crypto"
import * as Data from "effect/Data"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Schema from "effect/Schema"
import { type ForkLimits, type ForkRefusal, type Layout, makeAgentId } from "forkleaf/core"
import { inLayout, isKeeper, pathsClearedAtBirth } from "#core/dialog"
import { parseAgentId } from "#core/family/agentId"
import { ancestorsOf } from "#core/family/agentId"
import { forkRefusal } from "#core/family/forkLimits"
import { InvalidRequest } from "../../repo/errors.ts"
import { optionalTexts, Options } from "#core/input/decode"
import { decodeRequest } from "../../repo/errors.ts"
import { type Agent, branchNameOf, isAgent, isLive, LIVE, listBranches, RETIRED } from "../../repo/branches.ts"
import { DEFAULT_ROLE } from "../../repo/commitMessages.ts"
import { findDispatch } from "../../repo/commits.ts"
import { pickAgent } from "../../repo/lookUp.ts"
import { outside, type Read } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { uncommittedPaths } from "../../repo/worktree.ts"
import { withLineageLock } from "../../writing/writer.ts"
import {
  type NewAgent,
  checkOptions,
  type Dispatched,
  ForkInput,
  type ForkOptions,
  createAgent,
  StartInput,
  type StartOptions,
} from "./createAgent.ts"
import { type ForkPoint, projectAt, resolveForkPoint, tipOf, withoutDialog } from "./forkPoint.ts"
import { isKeeperChild } from "../record/keepers.ts"

/** A limit on forking was reached. The limits stop a model that spawns without end. */
export class ForkRefused extends Data.TaggedError("ForkRefused")<{
  readonly parent: string
  readonly reason: ForkRefusal
}> {
  override get message(): string {
    const { parent, reason } = this
    switch (reason._tag) {
      case "TooDeep":
        return `A child of ${parent} would pass the depth limit of ${reason.limit}. Fork from an agent nearer the root.`
      case "TooMany":
        return `The root of ${parent} has reached the limit of ${reason.limit} live agents. Retire some of them.`
      case "KeeperOfKeeper":
        return `${parent} keeps its parent's dialog, so it cannot fork another keeper. Fork a worker instead.`
    }
  }
}

// Not Effect's Random: two processes with one seed must not make one id.
const randomNonce = (): number => randomInt(2 ** 32)

/** Without `from`, a root gets the files of `HEAD` and never a conversation, even in an agent's worktree. */
const rootsBeginning = Effect.fnUntraced(function* (repo: Repository, { from, nested }: StartOptions) {
  const point = yield* resolveForkPoint(repo, from ?? "HEAD")
  const { work, record, layout = nested ? "nested" : "flat" } = point
  if (from !== undefined && record !== undefined) {
    return { work, record, layout, resumes: true, cleared: ["name", ".pins"].map((path) => inLayout(path, layout)) }
  }
  if (repo.isWorkspace) return { work, record: work, layout, resumes: false, cleared: repo.ownPaths(layout) }
  const noted = yield* projectAt(repo, from ?? "HEAD", work)
  const files = record === work ? yield* withoutDialog(repo, point) : { work }
  return { ...noted, ...files, record: undefined, layout: "nested" as const, resumes: false, cleared: [] }
})

export const start = Effect.fn("Agents.start")(function* (repo: Repository, given: StartOptions) {
  const options = yield* decodeRequest("start", StartInput, given)
  yield* checkOptions(options)
  const beginning = yield* rootsBeginning(repo, options)
  if (options.goal === undefined && !beginning.resumes) {
    const message = "A new root needs a goal, unless it resumes an agent or a commit of an agent's record."
    return yield* new InvalidRequest({ message })
  }
  const id = makeAgentId(undefined, yield* DateTime.now, randomNonce())
  const agent: NewAgent = { ...beginning, id, role: DEFAULT_ROLE, dialog: "kept", parentsWorktree: null }
  return yield* withLineageLock(repo, createAgent(repo, agent, options, Effect.succeed({})))
})

/** A key decides the last digits of the child's id, so a retry finds it without reading any commit. */
const nonceOf = (parent: string, key: string): number =>
  createHash("sha256").update(`${parent}\0${key}`).digest().readUInt32BE()

const hasNonce = (id: string, nonce: number): boolean => Number(`0x${parseAgentId(id).at(-1)?.nonce}`) === nonce

/** A retired child of the same key may have been made in this very second. */
const unusedId = (parent: string, time: DateTime.Utc, nonce: number, used: ReadonlyArray<Agent>): string => {
  const id = makeAgentId(parent, time, nonce)
  return used.some((agent) => agent.id === id) ? unusedId(parent, DateTime.add(time, { seconds: 1 }), nonce, used) : id
}

/** A child starts from a commit, so it lacks these. A transcript on the branch is passed over: it is long, and no work. */
const uncommittedWork = (repo: Repository, parent: Agent, layout: Layout): Read<Pick<Dispatched, "leftOut">> =>
  Effect.map(uncommittedPaths(repo, parent.worktree, outside([inLayout("messages", layout)])), (leftOut) =>
    leftOut.length === 0 ? {} : { leftOut },
  )

/** A commit that gives only files goes with the parent's record, unless that has to be on the branch. */
const childsBeginning = Effect.fnUntraced(function* (repo: Repository, tip: ForkPoint, from: string | undefined) {
  const point = from === undefined ? tip : yield* resolveForkPoint(repo, from)
  const { work, record, layout = tip.layout ?? "flat" } = point
  if (record !== undefined) return { work, record, layout }
  return tip.record === tip.work
    ? { work, record: work, layout }
    : { work, record: tip.record, layout: "nested" as const, from: work }
})

const forkLocked = Effect.fnUntraced(function* (
  repo: Repository,
  wanted: string,
  options: ForkOptions,
  limits: ForkLimits,
) {
  const { role = DEFAULT_ROLE, keepers = limits.keepers, key, from } = options
  const known = (yield* listBranches(repo, LIVE, ...(key === undefined ? [] : [RETIRED]))).filter(isAgent)
  const live = known.filter(isLive)
  const parent = yield* pickAgent(repo, live, wanted)
  const tip = yield* tipOf(repo, parent)

  // This is the one step that grows with the parent's files, so it runs beside the others.
  const uncommitted = from === undefined ? uncommittedWork(repo, parent, tip.layout ?? "flat") : Effect.succeed({})
  const looking = yield* Effect.forkScoped(uncommitted, { startImmediately: true })

  const nonce = key === undefined ? randomNonce() : nonceOf(parent.id, key)
  const earlier = (options.once ? known : live).find(
    ({ id }) => key !== undefined && ancestorsOf(id).at(-1) === parent.id && hasNonce(id, nonce),
  )
  if (earlier !== undefined) {
    const { id, record, worktree } = earlier
    const { commit } = (yield* findDispatch(repo, earlier)) ?? record
    return { id, branch: branchNameOf(id), record: record.ref, commit, worktree, ...(yield* Fiber.join(looking)) }
  }

  const keeps = isKeeper(role, { keepers })
  // Finding a dispatch commit walks the parent's history, so it is done only where the answer matters.
  const parentDispatch = keeps && ancestorsOf(parent.id).length > 0 ? yield* findDispatch(repo, parent) : undefined
  const parentIsKeeper = parentDispatch !== undefined && isKeeperChild(parentDispatch, { keepers })
  const request = { parent: parent.id, parentIsKeeper, role, live: live.map(({ id }) => id) }
  const reason = forkRefusal(request, { ...limits, keepers })
  if (reason !== undefined) return yield* new ForkRefused({ parent: parent.id, reason })

  const beginning = yield* childsBeginning(repo, tip, from)
  const { layout } = beginning
  const agent: NewAgent = {
    ...beginning,
    id: unusedId(parent.id, yield* DateTime.now, nonce, known),
    role,
    dialog: keeps ? "kept" : "pruned",
    resumes: false,
    parentsWorktree: parent.worktree,
    cleared: [...pathsClearedAtBirth(role, { keepers, layout }), ...repo.workspacePaths(layout)],
  }
  return yield* createAgent(repo, agent, options, Fiber.join(looking))
}, Effect.scoped)

const count = Schema.optional(Schema.Number.check(Schema.isGreaterThanOrEqualTo(0)))

const Limits = Schema.Struct({ maxDepth: count, maxAgents: count, keepers: optionalTexts })

export const fork = Effect.fn("Agents.fork")(function* (
  repo: Repository,
  parent: string,
  given: ForkOptions,
  givenLimits: ForkLimits,
) {
  const options = yield* decodeRequest("fork", ForkInput, given)
  const limits = yield* decodeRequest("Agents.layer", Limits, givenLimits)
  yield* checkOptions(options)
  return yield* withLineageLock(repo, forkLocked(repo, parent, options, limits))
})
