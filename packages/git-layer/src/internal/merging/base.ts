// The base of a merge, in four steps: read each branch's line of commits, sort their changes into the histories of
// files, decide what has crossed between the branches in each, and add that to the newest commit that they share.
import * as Effect from "effect/Effect"
import { lineOf } from "../../runner/command.ts"
import type { Agent, Branch } from "../repo/branches.ts"
import { diffTrees, isSame, outside, readBlobs } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { type Edit, writeCommits } from "../writing/writeCommits.ts"
import { baseOfFile, readSources } from "./baseOfFile.ts"
import { type Crossing, crossingsOf } from "./crossings.ts"
import { fileHistories, type FileHistory, keyOf, type Step } from "./fileHistories.ts"
import { readLedger } from "./ledger.ts"
import { likenessOf } from "./likeness.ts"
import { type Line, readFormerReverts, readGraph, readLine } from "./lines.ts"

export interface Base {
  /** The newest commit that both have, if there is one, and what turns its tree into the base. */
  readonly commit: string | undefined
  readonly edits: ReadonlyArray<Edit>
  /** The files in which the agent has borrowed changes that the other branch lacks. */
  readonly withheld: ReadonlyArray<string>
  /** How many of the agent's commits of work are newer than the last that the other branch received. */
  readonly behind: number
}

/** Lines are compared only where whole versions leave a change of the agent's, and one of the other's, unexplained. */
const needsLines = ({ ofAgent, ofOther }: FileHistory): boolean => {
  const isIn = (steps: ReadonlyArray<Step>, step: Step) => steps.some(({ after }) => isSame(after, step.after))
  const hasOwn = ofAgent.some((step) => step.commit.borrowedBy === undefined || !isIn(ofOther, step))
  return hasOwn && ofOther.some((step) => !isIn(ofAgent, step))
}

const readTexts = Effect.fnUntraced(function* (repo: Repository, file: FileHistory) {
  const steps = needsLines(file) ? [...file.ofAgent, ...file.ofOther, ...file.formerReverts] : []
  const ids = [...new Set(steps.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat()))]
  const texts = yield* readBlobs(repo, ids, "latin1")
  return new Map(ids.map((id, index) => [id, texts[index]]))
})

/** Branches that have merged each other have several newest commits in common. As in git, their merge stands in. */
const asOneCommit = Effect.fnUntraced(function* (repo: Repository, shared: ReadonlyArray<string>) {
  let [commit] = shared
  for (const next of shared.slice(1)) {
    const parents = [commit ?? next, next]
    const args = ["merge-tree", "--write-tree", "--allow-unrelated-histories", ...parents]
    const [tree] = lineOf(yield* repo.git("merge", args, { okExitCodes: [1] })).split("\n")
    commit = (yield* writeCommits(repo, "merge", [{ parents, tree, edits: [], message: "base\n" }]))[0]
  }
  return commit
})

/** After a real merge, the shared commit is newer than the one that the line starts from. */
const changesBeforeBase = Effect.fnUntraced(function* (
  repo: Repository,
  line: Line,
  shared: string | undefined,
  skipped: ReadonlyArray<string>,
) {
  const start = line[0]?.parents[0]
  const isSameCommit = start === undefined || shared === undefined || start === shared
  const changes = isSameCommit ? [] : yield* diffTrees(repo, start, shared, [], outside(skipped))
  return new Map(changes.map(({ bytes, after }) => [keyOf(bytes), after]))
})

const isCutOff = Effect.fnUntraced(function* (repo: Repository, lines: ReadonlyArray<Line>) {
  if (!lines.some((line) => line[0]?.parents.length === 0)) return false
  return lineOf(yield* repo.git("read", ["rev-parse", "--is-shallow-repository"])) === "true"
})

const commitsBehind = (line: Line, crossings: ReadonlyArray<Crossing>): number => {
  const received = crossings.filter((one) => one._tag === "Meeting" && one.sender === "agent")
  const reached = received.reduce((newest, { agentAt }) => Math.max(newest, agentAt), -1)
  return line.slice(reached + 1).filter(({ borrowedBy, changes }) => borrowedBy === undefined && changes.length > 0)
    .length
}

const endsInBorrowing = (crossings: ReadonlyArray<Crossing>): boolean => {
  const last = crossings.at(-1)
  return last?._tag === "Patch" && last.why === "borrowed"
}

/** The base for merging the work outside `skipped`. Nothing, if a shallow clone lacks the history to know it. */
export const findBase = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent,
  other: Branch,
  { skipped, withholds }: { readonly skipped: ReadonlyArray<string>; readonly withholds: boolean },
) {
  const tips = [agent.commit, other.commit]
  const answer = lineOf(yield* repo.git("read", ["merge-base", "--all", ...tips], { okExitCodes: [1] }))
  const shared = answer.split("\n").filter((commit) => commit !== "")
  const graph = yield* readGraph(repo, tips, shared)
  const ofAgent = yield* readLine(repo, graph, agent, other, skipped)
  const ofOther = yield* readLine(repo, graph, other, agent, skipped)
  if (yield* isCutOff(repo, [ofAgent, ofOther])) return undefined

  const formerReverts = ofOther.length === 0 ? [] : yield* readFormerReverts(repo, graph, other)
  const ledger = yield* readLedger(repo)
  const sides = { agent: { ...agent, line: ofAgent }, other: { ...other, line: ofOther }, ledger }
  const files = yield* Effect.forEach(fileHistories(ofAgent, ofOther, formerReverts), (file) =>
    Effect.map(readTexts(repo, file), (texts) => {
      const crossings = crossingsOf(file, { ...sides, likeness: likenessOf(texts) }, withholds)
      return { ...file, crossings }
    }),
  )
  const crossings = files.flatMap((file) => file.crossings)
  const sources = yield* readSources(repo, graph, crossings, skipped)
  const commit = yield* asOneCommit(repo, shared)
  const newer = yield* changesBeforeBase(repo, ofAgent, commit, skipped)

  const edits: Array<Edit> = []
  for (const file of files) {
    const path = keyOf(file.bytes)
    const start = newer.has(path) ? newer.get(path) : (file.ofAgent[0] ?? file.ofOther[0])?.before
    const version = yield* baseOfFile(repo, start, file, file.crossings, sources)
    if (!isSame(version, start)) edits.push({ path: file.bytes, version })
  }
  const withheld = files.filter((file) => endsInBorrowing(file.crossings)).map(({ bytes }) => bytes.toString())
  const base: Base = { commit, edits, withheld, behind: commitsBehind(ofAgent, crossings) }
  return base
})
