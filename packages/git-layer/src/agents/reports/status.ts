import { createHash } from "node:crypto"
import * as Arr from "effect/Array"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { Usage } from "forkleaf/core"
import { sumUsage } from "#core/context/usage"
import { inLayout } from "#core/dialog"
import { optionalSwitch, Options } from "#core/input/decode"
import { SENT } from "../../merging/sendings.ts"
import { type AgentCommits, withCommits } from "../../repo/agentCommits.ts"
import { type Agent, type Branch, HEADS, isAgent, isLive, RECORDS, REMOTES, RETIRED } from "../../repo/branches.ts"
import { entryNameOf } from "../../repo/commitMessages.ts"
import { timeOf, withChanges } from "../../repo/commits.ts"
import { bestEffort, onDisk } from "../../repo/disk.ts"
import { AgentNotFound } from "../../repo/errors.ts"
import { decodeRequest } from "../../repo/InvalidRequest.ts"
import { type AgentHeader, pickAgent, withHeaders } from "../../repo/lookUp.ts"
import { listFilesOfTrees } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { liveProgramOf, readRunNote, runFolderOf, runnerLockOf } from "../../repo/runs.ts"
import { readLocks } from "../../writing/lock.ts"
import { isKeeperChild } from "../record/keepers.ts"
import { AGENTS_AT_ONCE, inheritedThrough, readTranscript, readTranscripts } from "../record/transcripts.ts"
import { entriesWritten } from "../record/written.ts"
import { uncommittedOf } from "../transfer/leftOut.ts"
import { listAllBranches } from "../transfer/sides.ts"
import { untransferredWork } from "../transfer/untransferred.ts"
import { type AgentInfo, infoOf } from "./list.ts"
import { type Progress, progressOf } from "./progress.ts"
import { usageOfEach } from "./usage.ts"

/** An agent, and how far it has got. */
export interface AgentStatus extends AgentInfo, Progress {
  /** The time of its last commit, of its record or its work. */
  readonly updatedAt: DateTime.Utc
  readonly uncommitted: ReadonlyArray<string>
  /** The files with committed work that has not come home. A retired agent has none. */
  readonly untransferred: ReadonlyArray<string>
  /** What its own model has spent, summed from its record. */
  readonly usage: Usage
}

type Known = Agent & AgentHeader & AgentCommits

const TRANSCRIPTS = [inLayout("messages", "flat"), inLayout("messages", "nested")]

/** A compaction may have taken every entry. The last of them still says whose turn it is. */
const lastCompacted = Effect.fnUntraced(function* (repo: Repository, { commits, layout }: Known) {
  const last = commits.filter(({ message }) => entryNameOf(message) !== undefined).slice(-1)
  const written = entriesWritten(yield* withChanges(repo, last, TRANSCRIPTS), layout)
  return (yield* readTranscript(repo, written, layout)).transcript.map(({ entry }) => entry)
})

const progressOfAll = Effect.fnUntraced(function* (repo: Repository, agents: ReadonlyArray<Known>) {
  const tips = agents.map(({ commits }) => commits.at(-1)?.tree)
  const births = agents.map(({ dispatch }) => (dispatch && isKeeperChild(dispatch, {}) ? dispatch.tree : undefined))
  const filesOf = yield* listFilesOfTrees(repo, [...tips, ...births].filter(Predicate.isString), TRANSCRIPTS)
  const listings = agents.map(({ layout }, index) => ({ layout, files: filesOf(tips[index]) }))
  const transcripts = yield* readTranscripts(repo, listings)
  const isHeld = yield* onDisk(() => readLocks(repo))
  const owns = agents.map((agent, index) => {
    const through = inheritedThrough(filesOf(births[index]), filesOf(tips[index]), agent.layout)
    const entries = transcripts[index]?.transcript.map(({ entry }) => entry) ?? []
    return entries.filter(({ seq }) => seq > through)
  })
  return yield* Effect.forEach(Arr.zip(agents, owns), ([agent, own]) =>
    Effect.map(own.length > 0 ? Effect.succeed(own) : lastCompacted(repo, agent), (entries) =>
      progressOf(agent, entries, readRunNote(runFolderOf(repo, agent.id)), isHeld(runnerLockOf(agent.id))),
    ),
  )
})

/** One worktree that is broken, or is being deleted, must not hide all the other agents. */
const uncommittedOrUnknown = (repo: Repository, agent: Agent) =>
  Effect.catchIf(
    uncommittedOf(repo, agent),
    (error) => error._tag !== "GitError" || error.reason._tag !== "TimedOut",
    ({ message }) => Effect.as(Effect.logWarning(message), ["."]),
  )

/** Work that the record names is no newer than it, whatever time a commit of the project claims. */
const lastChangeOf = ({ commits, head, commit, recordedWork }: Known): number =>
  Math.max(commits.at(-1)?.epochSeconds ?? 0, commit === recordedWork ? 0 : (head?.epochSeconds ?? 0))

const describe = Effect.fnUntraced(function* (
  repo: Repository,
  agents: ReadonlyArray<Agent>,
  all: ReadonlyArray<Branch>,
) {
  const known = yield* withCommits(repo, yield* withHeaders(repo, agents))
  const [progress, uncommitted, untransferred, usages] = yield* Effect.all(
    [
      Effect.map(
        Effect.forEach(Arr.chunksOf(known, AGENTS_AT_ONCE), (some) => progressOfAll(repo, some)),
        Arr.flatten,
      ),
      Effect.forEach(known, (agent) => uncommittedOrUnknown(repo, agent), { concurrency: 8 }),
      untransferredWork(repo, all, known.filter(isLive)),
      usageOfEach(repo, known),
    ],
    { concurrency: "unbounded" },
  )
  return Arr.zip(known, progress).map(([agent, got], index): AgentStatus => ({
    ...infoOf(repo, agent, agent.dispatch),
    ...got,
    updatedAt: timeOf(lastChangeOf(agent)),
    uncommitted: uncommitted[index] ?? [],
    untransferred: untransferred.get(agent.id) ?? [],
    usage: usages[index] ?? sumUsage([]),
  }))
})

export const statusOfAll = Effect.fn("Agents.status")(function* (repo: Repository, options: unknown) {
  const { retired } = yield* decodeRequest("status", Options({ retired: optionalSwitch }), options)
  const all = yield* listAllBranches(repo)
  const wanted = all.filter(isAgent).filter((agent) => retired || isLive(agent))
  const agents = wanted.toSorted((a, b) => (a.id < b.id ? -1 : 1))
  return yield* describe(repo, agents, all)
})

export const statusOfOne = Effect.fn("Agents.status")(function* (repo: Repository, wanted: string) {
  const all = yield* listAllBranches(repo)
  const [status] = yield* describe(repo, [yield* pickAgent(repo, all, wanted)], all)
  return status ?? (yield* new AgentNotFound({ agent: wanted }))
})

/** One process, however many agents there are. */
export const revision = Effect.fn("Agents.revision")(function* (repo: Repository) {
  const refs = [HEADS, REMOTES, RECORDS, RETIRED, SENT]
  const { stdout } = yield* repo.git("read", ["for-each-ref", "--format=%(objectname) %(refname)", ...refs])
  const ids = Array.from(
    Buffer.from(stdout)
      .toString()
      .matchAll(/ refs\/heads\/agents\/(.*)/g),
    ([, id = ""]) => id,
  )
  const isHeld = bestEffort(() => readLocks(repo))
  const runs = ids.map((id) => {
    const note = readRunNote(runFolderOf(repo, id))
    return [isHeld?.(runnerLockOf(id)), liveProgramOf(note), note?.end]
  })
  return createHash("sha256").update(stdout).update(JSON.stringify(runs)).digest("hex")
})
