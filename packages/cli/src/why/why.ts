// a commit, a line or a file → its commits, and those that they were made from → the sessions behind each
import { readFileSync, realpathSync, statSync } from "node:fs"
import { dirname, resolve } from "node:path"
import * as Arr from "effect/Array"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { MemoryTree, type WhyOptions, type WhySession } from "forkleaf/memory-tree"
import { GitRunner } from "#git-layer/GitRunner"
import { exchangeBehind } from "#memory-tree/text/exchange"
import { UsageError } from "../failure.ts"
import { placeAt } from "../placeAt.ts"
import { blame, type Blamed, type Commit, findCommit, lastCommittedAt, originalsOf } from "./git.ts"
import { agentsIn, factsOf, quotedIn } from "./messages.ts"

export interface Why {
  /** For a file, the commit that gave it the most lines. `null` if what was asked about is not committed yet. */
  readonly commit: string | null
  readonly subject: string | null
  readonly sessions: ReadonlyArray<WhySession>
}

/** Where a question is asked. With `only`, no other project's sessions are given. */
interface Scope {
  readonly cwd: string
  readonly project: string
  readonly only: string | undefined
}

const MOST_SESSIONS = 10
const MOST_COMMITS_OF_A_FILE = 10

const eachOnce = (sessions: ReadonlyArray<WhySession>): ReadonlyArray<WhySession> =>
  Arr.dedupeWith(sessions, (a, b) => a.sessionId === b.sessionId).slice(0, MOST_SESSIONS)

const ofAgents = Effect.fnUntraced(function* ({ cwd, project, only }: Scope, commit: Commit, line = "") {
  const ids = only === undefined || only === project ? agentsIn(commit) : []
  if (ids.length === 0) return []
  const { agentSession } = yield* Effect.promise(() => import("./agentSession.ts"))
  const clue = [commit.subject, line, ...commit.contents.keys()].join("\n")
  return (yield* Effect.forEach(ids, (id) => agentSession(cwd, id, commit, clue))).flat()
})

/** A session that began in another folder may have made the commit too, and a hash leaves no doubt. */
const ofCommit = Effect.fnUntraced(function* (scope: Scope, commit: Commit, part: WhyOptions) {
  const memory = yield* MemoryTree
  const { project, only } = scope
  const agents = yield* ofAgents(scope, commit, part.line)
  const here = yield* memory.why(factsOf(commit), { ...part, project: only ?? project })
  const isKnown = only !== undefined || [...agents, ...here].some(({ basis }) => basis === "commit")
  const elsewhere = isKnown ? [] : yield* memory.why({ commit: commit.commit }, part)
  return [...agents, ...elsewhere, ...here]
})

const behind = Effect.fnUntraced(function* (scope: Scope, commit: Commit, blamed?: Blamed) {
  const memory = yield* MemoryTree
  const part = { file: blamed?.file, line: blamed?.line }
  const [own, originals] = yield* Effect.all([ofCommit(scope, commit, part), originalsOf(scope.cwd, commit, blamed)], {
    concurrency: 2,
  })
  const ofOriginals = yield* Effect.forEach(originals, (original) => ofCommit(scope, original, part))
  const ofQuoted = yield* Effect.forEach(quotedIn(commit), (facts) =>
    memory.why(facts, { ...part, project: scope.only ?? scope.project }),
  )
  const earlier = [...ofOriginals.flat(), ...ofQuoted.flat().filter(({ basis }) => basis !== "edits")].map(
    (session) => ({
      ...session,
      evidence: `${session.evidence} The commit ${commit.commit.slice(0, 7)} was made from that.`,
    }),
  )
  // Who first wrote a line says more of it than who squashed it.
  const all = blamed === undefined ? [...own, ...earlier] : [...earlier, ...own]
  const [sure, likely] = [all.filter(({ basis }) => basis !== "edits"), all.filter(({ basis }) => basis === "edits")]
  return eachOnce([...sure, ...likely])
})

/** The sessions that edited a file, latest first. That much is certain, even where no commit leads to them. */
const editorsOf = Effect.fnUntraced(function* (scope: Scope, file: string, line: string, after?: number) {
  const memory = yield* MemoryTree
  const since = after === undefined ? undefined : DateTime.makeUnsafe(after)
  const sessions = yield* memory.list({ project: scope.only, file, since, limit: MOST_SESSIONS / 2 })
  const evidence = `It edited this file${since === undefined ? "" : ", and went on after that was last committed"}.`
  return yield* Effect.forEach(sessions, ({ sessionId, title }) =>
    Effect.map(memory.read(sessionId), (node): WhySession => {
      const turns = node.kind === "leaf" ? node.turns : []
      return { sessionId, title, basis: "edits", evidence, ...exchangeBehind(turns, `${file}\n${line}`) }
    }),
  )
})

const answer = (commit: Commit | undefined, sessions: ReadonlyArray<WhySession>): Why => ({
  commit: commit?.commit ?? null,
  subject: commit?.subject ?? null,
  sessions: eachOnce(sessions),
})

const whyLine = Effect.fnUntraced(function* (scope: Scope, path: string, number: number) {
  const [blamed] = yield* blame(path, number)
  const commit = blamed?.commit === undefined ? undefined : yield* findCommit(scope.cwd, blamed.commit)
  if (commit !== undefined) return answer(commit, yield* behind(scope, commit, blamed))

  const lines = Result.getOrElse(
    Result.try(() => readFileSync(path, "utf8")),
    () => "",
  )
    .replace(/\n$/, "")
    .split("\n")
  const line = lines[number - 1]
  if (line === undefined) return yield* new UsageError({ message: `${path} has lines 1 to ${lines.length}.` })
  return answer(undefined, yield* editorsOf(scope, path, line, yield* lastCommittedAt(path)))
})

const whyFile = Effect.fnUntraced(function* (scope: Scope, path: string) {
  const byCommit = Object.values(Arr.groupBy(yield* blame(path), ({ commit }) => `of ${commit}`))
  const largest = byCommit.sort((a, b) => b.length - a.length).slice(0, MOST_COMMITS_OF_A_FILE)
  const answers: Array<readonly [Commit, ReadonlyArray<WhySession>]> = []
  for (const lines of largest) {
    const longest = lines.reduce((a, b) => (b.line.trim().length > a.line.trim().length ? b : a))
    const commit = longest.commit === undefined ? undefined : yield* findCommit(scope.cwd, longest.commit)
    if (commit !== undefined) answers.push([commit, yield* behind(scope, commit, longest)])
  }
  return answer(answers[0]?.[0], [
    ...answers.flatMap(([, sessions]) => sessions),
    ...(yield* editorsOf(scope, path, "")),
  ])
})

const whyCommit = Effect.fnUntraced(function* (scope: Scope, name: string, commit: Commit | undefined) {
  if (commit !== undefined) return answer(commit, yield* behind(scope, commit))
  // The memory may know a commit that this repository has lost, or never had.
  const isHash = /^[\da-f]{4,64}$/i.test(name)
  const sessions = isHash
    ? yield* MemoryTree.use((memory) => memory.why({ commit: name }, { project: scope.only }))
    : []
  if (sessions.length > 0) return { commit: name, subject: null, sessions }
  const message = `${JSON.stringify(name)} is no file and no commit in ${scope.cwd}. Give COMMIT, FILE:LINE or FILE.`
  return yield* new UsageError({ message })
})

/** Git follows no link. */
const fileAt = (cwd: string, name: string): string | undefined =>
  Result.getOrUndefined(
    Result.try(() => (statSync(resolve(cwd, name)).isFile() ? realpathSync(resolve(cwd, name)) : undefined)),
  )

const scopeAt = Effect.fnUntraced(function* (cwd: string, only: string | undefined) {
  const scope: Scope = { cwd, only, project: yield* (yield* MemoryTree).projectAt(yield* placeAt(cwd)) }
  return scope
})

/** `target` is a file, a line of one as editors and compilers write it, or else a commit. */
export const why = Effect.fnUntraced(function* (target: string, cwd: string, only?: string) {
  const whole = fileAt(cwd, target)
  if (whole !== undefined) return yield* whyFile(yield* scopeAt(dirname(whole), only), whole)
  const [, name = "", number] = /^(.+?)(?::|#L)(\d{1,9})(?:[:-]L?\d+)?:?$/s.exec(target) ?? []
  const path = number === undefined ? undefined : fileAt(cwd, name)
  if (path !== undefined) return yield* whyLine(yield* scopeAt(dirname(path), only), path, Number(number))
  const [scope, commit] = yield* Effect.all([scopeAt(cwd, only), findCommit(cwd, target)], { concurrency: 2 })
  return yield* whyCommit(scope, target, commit)
}, Effect.provide(GitRunner.layer))
