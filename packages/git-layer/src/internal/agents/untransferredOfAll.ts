// `untransferredWork` takes a dozen processes an agent. For a list, the plain cases are read from the commits of all
// agents at once, and only an agent whose history someone has rewritten gets that full treatment.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { parseAgentId } from "forkleaf/core"
import { ancestorsOf, COMPACTOR_ROLE } from "#core/rules"
import { lineOf } from "../../runner/command.ts"
import { type Ledger, readLedger } from "../merging/ledger.ts"
import type { Agent, Branch, Card } from "../repo/branches.ts"
import { isRevert, subjectOf, transferSubject, workSourcesOf } from "../repo/commitMessages.ts"
import { type Commit, listCommits, withChanges } from "../repo/commits.ts"
import type { Life } from "../repo/lives.ts"
import { asLines, type Change, isSame, outside, pathsOf } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { withScratchObjects } from "../repo/scratch.ts"
import { untransferredWork } from "./untransferred.ts"

type Known = Agent & Card & Life

/** The transfers and reverts on all branches since the first of these agents began. */
const readLandings = (repo: Repository, agents: ReadonlyArray<Known>, heads: ReadonlyArray<Branch>) => {
  const before = (agents[0]?.dispatch?.parents ?? []).map((commit) => `^${commit}`)
  const grep = "--grep=Forkleaf-Source: |^work-product transfer |revert"
  return listCommits(repo, [...heads.map(({ commit }) => commit), ...before], ["-i", grep])
}

/** The agent's own commits that are newer than its last transfer. Nothing, where the trailers cannot be relied on. */
const commitsSinceTransfer = ({ id, dispatch, commits }: Known, landings: ReadonlyArray<Commit>) => {
  if (dispatch === undefined || dispatch.role === COMPACTOR_ROLE) return undefined
  const mentions = landings.filter(({ message }) => message.includes(id))
  const sources = mentions.flatMap(({ message }) => workSourcesOf(message)).filter(({ name }) => name === id)
  const places = sources.map((source) => commits.findIndex(({ commit }) => commit === source.commit))
  const isUntraced = ({ message }: Commit) =>
    subjectOf(message) === transferSubject(id) && workSourcesOf(message).length === 0
  const mayBeReverted = places.length > 0 && landings.some(({ message }) => isRevert(message))
  if (places.includes(-1) || mentions.some(isUntraced) || mayBeReverted) return undefined
  const isBorrowed = ({ message }: Commit) =>
    workSourcesOf(message).some(({ name }) => parseAgentId(name).length === 0 || name === ancestorsOf(id).at(-1))
  return commits.slice(Math.max(0, ...places) + 1).filter((commit) => !isBorrowed(commit))
}

/** The net change of each file. Nothing, if the ledger shows that one of its versions has left by another way. */
const netChanges = (changes: ReadonlyArray<Change>, ledger: Ledger): ReadonlyArray<Change> | undefined => {
  if (changes.some(({ bytes, after }) => ledger.wasSent({ bytes, version: after }))) return undefined
  return Object.values(Arr.groupBy(changes, ({ path }) => `/${path}`))
    .map((steps) => ({ ...Arr.lastNonEmpty(steps), before: steps[0].before }))
    .filter(({ before, after }) => !isSame(before, after))
}

/** The agents of which one changed file is found, just so, on their parent or in the project: someone has copied it. */
const copiedByHand = Effect.fnUntraced(function* (
  repo: Repository,
  samples: ReadonlyArray<{ readonly id: string; readonly change: Change }>,
  heads: ReadonlyArray<Branch>,
) {
  const questions = samples.flatMap(({ id, change }) => {
    const holders = heads.filter((head) => head.id === undefined || head.id === ancestorsOf(id).at(-1))
    const names = new Set(holders.map(({ commit }) => `${commit}:${change.path}`))
    return /[\r\n]/.test(change.path)
      ? []
      : [...names].map((name) => ({ id, name, wanted: change.after?.id ?? `${name} missing` }))
  })
  const stdin = asLines(questions.map(({ name }) => name))
  const answers = lineOf(yield* repo.git("read", ["cat-file", "--batch-check=%(objectname)"], { stdin })).split("\n")
  return new Set(questions.filter(({ wanted }, index) => answers[index] === wanted).map(({ id }) => id))
})

/** Each live agent's untransferred files, by its id. */
export const untransferredWorkOfAll = Effect.fnUntraced(function* (
  repo: Repository,
  agents: ReadonlyArray<Known>,
  heads: ReadonlyArray<Branch>,
) {
  const found = new Map<string, ReadonlyArray<string>>()
  if (agents.length === 0) return found
  const landings = yield* readLandings(repo, agents, heads)
  const ledger = yield* readLedger(repo)
  const plain = new Map<string, ReadonlyArray<Change>>()
  for (const alike of Object.values(Arr.groupBy(agents, ({ layout }) => layout))) {
    const recent = alike.map((agent) => commitsSinceTransfer(agent, landings))
    const log = yield* withChanges(
      repo,
      recent.flatMap((commits) => commits ?? []),
      outside(repo.ownPaths(alike[0].layout)),
    )
    const changesOf = new Map(log.map(({ commit, changes }) => [commit, changes]))
    for (const [index, { id }] of alike.entries()) {
      const changes = recent[index]?.flatMap(({ commit }) => changesOf.get(commit) ?? [])
      const net = changes && netChanges(changes, ledger)
      if (net !== undefined) plain.set(id, net)
    }
  }
  const samples = [...plain].flatMap(([id, changes]) => changes.slice(0, 1).map((change) => ({ id, change })))
  const copied = yield* copiedByHand(repo, samples, heads)
  for (const agent of agents) {
    const changes = copied.has(agent.id) ? undefined : plain.get(agent.id)
    const others = heads.filter(({ ref }) => ref !== agent.ref)
    const inFull = withScratchObjects(repo, (scratch) => untransferredWork(scratch, agent, others))
    found.set(agent.id, changes === undefined ? yield* inFull : pathsOf(changes).toSorted())
  }
  return found
})
