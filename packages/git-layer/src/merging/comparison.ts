// One agent beside one other branch: the base that they share, and the merge on it.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { isWithin } from "#core/dialog"
import type { AgentCommits } from "../repo/agentCommits.ts"
import { type Agent, type Branch, nameOf } from "../repo/branches.ts"
import type { Commit } from "../repo/commits.ts"
import type { Change } from "../repo/objects.ts"
import { type Origin, originOf } from "../repo/origins.ts"
import type { Contents, View } from "./arrivals.ts"
import { findBase } from "./base.ts"
import type { Target } from "./fates.ts"
import type { History } from "./history.ts"
import type { Question, Sender } from "./line.ts"
import { type Merged, originalPathOf } from "./mergeTrees.ts"
import { routesTo } from "./routes.ts"
import type { Sending } from "./sendings.ts"
import { type Failure, remembered } from "./trees.ts"

/** A branch, with the paths on it that are no work. A branch of the project has none: its `skills/` is work. */
export interface Side extends Branch {
  /** They are in its tree, which is so where the record is the branch. */
  readonly ownPaths: ReadonlyArray<string>
}

export type Known = Agent & AgentCommits & Side

/** forkleaf made it for an agent, so it is that agent's work even if a branch of the project has it. */
const isAgentsOwn = ({ message }: Commit): boolean => /^(work|transcript .*) \[\d{8}T/.test(message)

const questionOf = Effect.fnUntraced(function* (view: View, origin: Origin, other: Omit<Target, "routeOf">) {
  const { graph } = view
  const gifts = origin.births.flatMap(({ work, from }) => (from !== undefined && from === other.name ? [work] : []))
  const ofProject = [...new Set(origin.branches.flatMap(view.branchesNamed).map(({ commit }) => commit))]
  const isProjects = (commit: Commit) =>
    graph.reaches(origin.project ?? "", commit.commit) ||
    (!isAgentsOwn(commit) && ofProject.some((tip) => graph.isOnLine(tip, commit.commit)))
  const question: Question = {
    view,
    target: { ...other, routeOf: yield* routesTo(view, other.name, other.commit) },
    isTargets: (commit) => [other.commit, ...gifts].some((tip) => graph.reaches(tip, commit)),
    isWithheld: (commit) => other.kind === "transfer" && isProjects(commit),
    onlyNew: false,
  }
  return question
})

const conflictsOf = ({ isClean, unmerged }: Merged): ReadonlyArray<string> =>
  // A conflict between renamed folders names no file.
  isClean || unmerged.length > 0 ? Arr.dedupe(unmerged.map(({ bytes }) => bytes.toString())) : ["."]

/** A trailer does not say what its merge stood on, so that is worked out again from the sendings before it. */
const workedOutAgain = Effect.fnUntraced(function* (view: View, origin: Origin, sending: Sending) {
  const { kind, from, to, source, onto, order } = sending
  const before: View = { ...view, sendings: view.sendings.filter((one) => one.order < order) }
  const [sender, receiver] = [
    { name: from, commit: source },
    { name: to, commit: onto },
  ]
  const [agent, other] = kind === "transfer" ? [sender, receiver] : [receiver, sender]
  const question = yield* questionOf(before, origin, { ...other, kind })
  const { tree: base } = yield* findBase(question, { ...agent, tip: agent.commit, until: order })
  const [sent, had] = [yield* view.workOf(source), yield* view.workOf(onto)]
  const contents: Contents = {
    piece: { from: base, to: sent },
    delivery: { from: had, to: yield* view.trees.apply({ from: base, to: sent }, had) },
    conflicts: kind === "update" ? conflictsOf(yield* view.trees.merge([base, had, sent], view.repo.home)) : [],
  }
  return contents
})

const viewOf = Effect.fnUntraced(function* (history: History, origin: Origin, ownPaths: ReadonlyArray<string>) {
  const workOf = (commit: string) => history.trees.without(ownPaths, history.graph.treeOf(commit))
  const contentsOf: View["contentsOf"] = yield* remembered(
    Effect.fnUntraced(function* (sending: Sending): Effect.fn.Return<Contents, Failure> {
      const { base, source, onto, landing, conflicts } = sending
      if (base === undefined) return yield* workedOutAgain(view, origin, sending)
      const trees = [history.trees.without(ownPaths, base), workOf(source), workOf(onto), workOf(landing)] as const
      const [from, to, before, after] = yield* Effect.all(trees, { concurrency: "unbounded" })
      // If the receiver had it all already, there is only the piece to know it by.
      return { piece: { from, to }, delivery: before === after ? { from, to } : { from: before, to: after }, conflicts }
    }),
  )
  const view: View = { ...history, workOf, contentsOf }
  return view
})

/** What a merge does to its receiver. */
export interface Outcome {
  readonly base: string
  readonly tree: string
  /** With markers in the files that conflict. */
  readonly changes: ReadonlyArray<Change>
  readonly conflicts: ReadonlyArray<string>
}

/** `at` is the agent's commit to compare, which need not be its tip. */
export const compare = Effect.fnUntraced(function* (
  history: History,
  agent: Known,
  at: string,
  other: Side,
  kind: Sending["kind"],
) {
  const { trees, repo } = history
  const origin = originOf(agent.births)
  const view = yield* viewOf(history, origin, Arr.union(agent.ownPaths, other.ownPaths))
  const question = yield* questionOf(view, origin, { name: nameOf(other), commit: other.commit, kind })
  const sender: Sender = { name: agent.id, commit: at, tip: agent.commit, until: Infinity }
  const [receiver, giver] = kind === "transfer" ? [other, { ...agent, commit: at }] : [agent, other]
  const [had, offered] = [yield* view.workOf(receiver.commit), yield* view.workOf(giver.commit)]
  // A worker can force its own folder onto its branch. That is never work.
  const isDialog = (path: string) => isWithin(path, repo.ownPaths("nested"))
  // Nor may work replace that folder.
  const isHarmful = (path: string) => receiver.id !== undefined && path === ".forkleaf"

  const mergeOn = Effect.fnUntraced(function* (base: string) {
    const merged = yield* trees.merge([base, had, offered], receiver.worktree ?? repo.home)
    const changes = (yield* trees.changes({ from: had, to: merged.tree })).filter(({ path }) => !isDialog(path))
    const conflicts = conflictsOf(merged).filter((path) => !isDialog(path))
    const outcome: Outcome = {
      base,
      tree: merged.tree,
      changes: changes.filter(({ path }) => !isHarmful(path)),
      conflicts: Arr.dedupe([
        ...(kind === "transfer" ? conflicts.map(originalPathOf) : conflicts),
        ...(yield* strandedPaths(view, origin, giver, receiver)),
        ...changes.map(({ path }) => path).filter(isHarmful),
      ]),
    }
    return outcome
  })
  const baseFor = (changed: Partial<Pick<Question, "onlyNew" | "isWithheld">> = {}) =>
    findBase({ ...question, ...changed }, sender)
  const hasReceived = (sending: Sending) => Effect.map(question.target.routeOf(sending), (route) => route !== undefined)
  return { view, had, offered, baseFor, mergeOn, hasReceived }
})

/** One agent's work can lie where the other has its own files. It must not stay behind in silence. */
const strandedPaths = Effect.fnUntraced(function* (view: View, origin: Origin, giver: Side, receiver: Side) {
  const blocked = Arr.difference(receiver.ownPaths, giver.ownPaths).filter((path) => !path.startsWith(".forkleaf/"))
  if (giver.id === undefined || blocked.length === 0) return []
  const { treeOf, mergeBase } = view.graph
  const since = mergeBase(giver.commit, receiver.commit) ?? origin.project ?? giver.commit
  const changes = yield* view.trees.changes({ from: treeOf(since), to: treeOf(giver.commit) })
  return changes.map(({ path }) => path).filter((path) => isWithin(path, blocked))
})
