import { createHash, randomInt } from "node:crypto"
import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Data from "effect/Data"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Schema from "effect/Schema"
import { type DialogOptions, type ForkLimits, type ForkRefusal, makeAgentId, parseAgentId } from "forkleaf/core"
import { ancestorsOf, forkRefusal, inLayout, isKeeper, pathsClearedAtBirth } from "#core/rules"
import { InvalidRequest } from "../errors.ts"
import { decodeInput, optionalRoles } from "../input.ts"
import { type Agent, branchNameOf, isAgent, isLive, LIVE, listBranches, pickAgent, RETIRED } from "../repo/branches.ts"
import { DEFAULT_ROLE, type Dispatch } from "../repo/commitMessages.ts"
import { findDispatch } from "../repo/commits.ts"
import { layoutAt, outside, type Read } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { uncommittedPaths } from "../repo/worktree.ts"
import { withLineageLock } from "../writing/writer.ts"
import {
  type Birth,
  checkOptions,
  type Dispatched,
  ForkInput,
  type ForkOptions,
  giveBirth,
  resolveForkPoint,
  StartInput,
  type StartOptions,
  writeDispatch,
} from "./birth.ts"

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

export const start = Effect.fn("Agents.start")(function* (repo: Repository, given: StartOptions) {
  const options = yield* decodeInput(StartInput, "the options of start", given)
  yield* checkOptions(options)
  const point = yield* resolveForkPoint(repo, options.from ?? "HEAD")
  if (options.goal === undefined && !point.isAgents) {
    return yield* new InvalidRequest({ message: "A new root needs a goal, unless it starts from an agent's commit." })
  }
  const layout = point.layout ?? (options.nested ? "nested" : "flat")
  const birth: Birth = {
    id: makeAgentId(undefined, yield* DateTime.now, randomNonce()),
    role: DEFAULT_ROLE,
    dialog: "kept",
    resumes: point.isAgents,
    forkPoint: point.commit,
    parentsWorktree: null,
    layout,
    cleared: point.isAgents ? ["name", ".pins"].map((path) => inLayout(path, layout)) : repo.ownPaths(layout),
  }
  const commit = yield* writeDispatch(repo, birth, options)
  return yield* withLineageLock(repo, giveBirth(repo, birth, commit, options))
})

/** Whether an agent is a child that was rightly born with its parent's dialog. */
export const isKeeperChild = ({ id, dialog, role, isProcedure = false }: Dispatch, options: DialogOptions): boolean =>
  ancestorsOf(id).length > 0 && (dialog === undefined ? isProcedure || isKeeper(role, options) : dialog === "kept")

/** A key decides the last digits of the child's id, so a retry finds it without reading any commit. */
const nonceOf = (parent: string, key: string): number =>
  createHash("sha256").update(`${parent}\0${key}`).digest().readUInt32BE()

const hasNonce = (id: string, nonce: number): boolean => Number(`0x${parseAgentId(id).at(-1)?.nonce}`) === nonce

/** A retired child of the same key may have been made in this very second. */
const unusedId = (parent: string, time: DateTime.Utc, nonce: number, used: ReadonlyArray<Agent>): string => {
  const id = makeAgentId(parent, time, nonce)
  return used.some((agent) => agent.id === id) ? unusedId(parent, DateTime.add(time, { seconds: 1 }), nonce, used) : id
}

/** A child starts from a commit, so it lacks these. The transcript is passed over: it may be long, and is no work. */
const uncommittedWork = (repo: Repository, { worktree }: Agent): Read<Pick<Dispatched, "leftOut">> => {
  const isNested = worktree !== null && existsSync(join(worktree, inLayout("goal.md", "nested")))
  const transcript = inLayout("messages", isNested ? "nested" : "flat")
  return Effect.map(uncommittedPaths(repo, worktree, outside([transcript])), (leftOut) =>
    leftOut.length === 0 ? {} : { leftOut },
  )
}

const forkAlone = Effect.fnUntraced(function* (
  repo: Repository,
  wanted: string,
  options: ForkOptions,
  limits: ForkLimits,
) {
  const { role = DEFAULT_ROLE, keepers = limits.keepers, key, from } = options
  const known = (yield* listBranches(repo, LIVE, ...(key === undefined ? [] : [RETIRED]))).filter(isAgent)
  const live = known.filter(isLive)
  const parent = yield* pickAgent(repo, live, wanted)

  // This is the one step that grows with the parent, so it runs beside the others.
  const uncommitted = from === undefined ? uncommittedWork(repo, parent) : Effect.succeed({})
  const looking = yield* Effect.forkScoped(uncommitted, { startImmediately: true })
  const parentLayout = yield* layoutAt(repo, parent.commit)

  const nonce = key === undefined ? randomNonce() : nonceOf(parent.id, key)
  const earlier = (options.once ? known : live).find(
    ({ id }) => key !== undefined && ancestorsOf(id).at(-1) === parent.id && hasNonce(id, nonce),
  )
  if (earlier !== undefined) {
    const { commit } = (yield* findDispatch(repo, earlier)) ?? earlier
    const leftOut = yield* Fiber.join(looking)
    return { id: earlier.id, branch: branchNameOf(earlier.id), commit, worktree: earlier.worktree, ...leftOut }
  }

  const keeps = isKeeper(role, { keepers })
  // Finding a dispatch commit walks the parent's history, so it is done only where the answer matters.
  const parentDispatch = keeps && ancestorsOf(parent.id).length > 0 ? yield* findDispatch(repo, parent) : undefined
  const parentIsKeeper = parentDispatch !== undefined && isKeeperChild(parentDispatch, { keepers })
  const request = { parent: parent.id, parentIsKeeper, role, live: live.map(({ id }) => id) }
  const reason = forkRefusal(request, { ...limits, keepers })
  if (reason !== undefined) return yield* new ForkRefused({ parent: parent.id, reason })

  const point = from === undefined ? undefined : yield* resolveForkPoint(repo, from)
  const layout = point?.layout ?? parentLayout
  const birth: Birth = {
    id: unusedId(parent.id, yield* DateTime.now, nonce, known),
    role,
    dialog: keeps ? "kept" : "pruned",
    resumes: false,
    forkPoint: point?.commit ?? parent.commit,
    parentsWorktree: parent.worktree,
    layout,
    cleared: [...pathsClearedAtBirth(role, { keepers, layout }), ...repo.morePaths(layout)],
  }
  const commit = yield* writeDispatch(repo, birth, options)
  const leftOut = yield* Fiber.join(looking)
  return { ...(yield* giveBirth(repo, birth, commit, options)), ...leftOut }
}, Effect.scoped)

const count = Schema.optional(Schema.Number.check(Schema.isGreaterThanOrEqualTo(0)))

const Limits = Schema.Struct({ maxDepth: count, maxAgents: count, keepers: optionalRoles })

export const fork = Effect.fn("Agents.fork")(function* (
  repo: Repository,
  parent: string,
  given: ForkOptions,
  givenLimits: ForkLimits,
) {
  const options = yield* decodeInput(ForkInput, "the options of fork", given)
  const limits = yield* decodeInput(Limits, "the options of Agents.layer", givenLimits)
  yield* checkOptions(options)
  return yield* withLineageLock(repo, forkAlone(repo, parent, options, limits))
})
