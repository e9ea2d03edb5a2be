import { join } from "node:path"
import * as Effect from "effect/Effect"
import { optionalSwitch, Options } from "#core/input/decode"
import type { GitErrors } from "../../GitError.ts"
import { strayedWorktree } from "../../repo/activity.ts"
import { type Agent, isLive, isOwnRecord, RETIRED } from "../../repo/branches.ts"
import { recordMessage, retirementMessage } from "../../repo/commitMessages.ts"
import { findDispatch } from "../../repo/commits.ts"
import { bestEffort, exists, onDisk, pause } from "../../repo/disk.ts"
import type { RepositoryFileError } from "../../repo/errors.ts"
import { decodeRequest, refuse } from "../../repo/InvalidRequest.ts"
import { findAgent, layoutOfAgent } from "../../repo/lookUp.ts"
import { type Read, readRef } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { liveProgramOf, readRunNote, runFolderOf } from "../../repo/runs.ts"
import { gitDirOf } from "../../repo/worktree.ts"
import { retireAgent } from "../../writing/steps.ts"
import { writeCommits } from "../../writing/writeCommits.ts"
import { asWriterOfAgent, withLineageLock } from "../../writing/writer.ts"
import { strayFiles, uncommittedOf } from "../transfer/leftOut.ts"
import { listAllBranches, readAgent } from "../transfer/sides.ts"
import { untransferredWork } from "../transfer/untransferred.ts"
import { innerRepositoriesWithWork } from "./innerRepositories.ts"
import { type RemoveRefusal, RemoveRefused } from "./RemoveRefused.ts"
import { rescue, type Rescued } from "./rescue.ts"

/** A retired agent. */
export interface Removed {
  readonly id: string
  /** The last commit of its record, which `ref` keeps, and with it the last work. */
  readonly commit: string
  readonly ref: string
  /** The files of its worktree that existed nowhere else. Absent if there were none. */
  readonly rescued?: Rescued
}

const refusalOf = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent,
  force: boolean,
): Effect.fn.Return<RemoveRefusal | undefined, RepositoryFileError | GitErrors<"read" | "merge">> {
  const { worktree } = agent
  if (
    worktree !== null &&
    (worktree === repo.home || (yield* onDisk(() => exists(join(gitDirOf(worktree), "locked")))))
  ) {
    return { _tag: "ProtectedWorktree", worktree }
  }
  if (force) return undefined
  const strayed = yield* strayedWorktree(repo, agent)
  if (strayed !== undefined) return { _tag: "LeftBranch", worktree: strayed }
  const branches = yield* listAllBranches(repo)
  const ids = branches.filter(isLive).flatMap(({ id }) => (id?.startsWith(`${agent.id}-`) ? [id] : []))
  if (ids.length > 0) return { _tag: "LiveChildren", ids }
  const uncommitted = yield* uncommittedOf(repo, agent)
  if (uncommitted.length > 0) return { _tag: "UncommittedWork", paths: uncommitted }
  const strays = yield* strayFiles(repo, agent, agent.commit, yield* layoutOfAgent(repo, agent))
  const repositories = yield* innerRepositoriesWithWork(repo, worktree)
  if (repositories.length > 0) return { _tag: "InnerRepositories", paths: repositories }
  const untransferred = yield* untransferredWork(repo, branches, [yield* readAgent(repo, agent)])
  const paths = [...strays, ...(untransferred.get(agent.id) ?? [])]
  return paths.length > 0 ? { _tag: "UntransferredWork", paths } : undefined
})

/** The record's last commit, which is a new one if the work has moved since the record last named it. */
const lastCommitOf = Effect.fnUntraced(function* (repo: Repository, { id, commit, record, recordedWork }: Agent) {
  if (commit === recordedWork) return record.commit
  const message = recordMessage(retirementMessage(id))
  return (yield* writeCommits(repo, "remove", [{ parents: [record.commit, commit], edits: [], message }])).join("")
})

/** Nothing may work on in a worktree that is being deleted. */
const requireNoProgram = Effect.fnUntraced(function* (repo: Repository, id: string, force: boolean) {
  const note = readRunNote(runFolderOf(repo, id))
  const pid = liveProgramOf(note)
  if (pid === undefined) return
  // A program that has the terminal has no group of its own.
  for (const target of force ? [-pid, pid] : []) bestEffort(() => process.kill(target, "SIGKILL"))
  for (let waits = 0; force && waits < 100 && liveProgramOf(note) !== undefined; waits++) yield* pause(20)
  if (liveProgramOf(note) !== undefined) yield* refuse({ _tag: "AgentBusy", agent: id, pid })
})

/** It has nothing but what it was made with. */
const isUntouched = (repo: Repository, agent: Agent): Read<boolean> =>
  Effect.map(
    findDispatch(repo, agent),
    (dispatch) => dispatch?.commit === agent.record.commit && agent.commit === agent.recordedWork,
  )

const RemoveInput = Options({ force: optionalSwitch, undo: optionalSwitch })

export const remove = Effect.fn("Agents.remove")(function* (repo: Repository, wanted: string, options: unknown) {
  const { force = false, undo } = yield* decodeRequest("remove", RemoveInput, options)
  const retire = Effect.fnUntraced(function* (agent: Agent) {
    if (!force) yield* requireNoProgram(repo, agent.id, false)
    const reason = yield* refusalOf(repo, agent, force)
    if (reason !== undefined) return yield* new RemoveRefused({ agent: agent.id, reason })
    if (force) yield* requireNoProgram(repo, agent.id, true)
    const { id, ref, worktree } = agent
    const rescued = worktree === null ? undefined : yield* rescue(repo, agent, worktree)
    const commit = yield* lastCommitOf(repo, agent)
    const kept = { ref: RETIRED + id, from: (yield* readRef(repo, RETIRED + id)) ?? "", to: commit }
    const gone = (isOwnRecord(agent) ? [agent] : [agent, agent.record]).map((tip) => ({
      ref: tip.ref,
      from: tip.commit,
      to: "",
    }))
    const others = undo && (yield* isUntouched(repo, agent)) ? gone : [kept, ...gone]
    yield* retireAgent(repo, { _tag: "Retire", ref, worktree, others })
    const strayed = yield* strayedWorktree(repo, agent)
    if (strayed !== undefined)
      yield* Effect.logWarning(`The worktree ${strayed} had left the agent's branch, so it stays.`)
    const removed: Removed = { id, commit, ref: kept.ref, ...(rescued && { rescued }) }
    return removed
  })
  return yield* withLineageLock(
    repo,
    Effect.flatMap(findAgent(repo, wanted), ({ id }) => asWriterOfAgent(repo, id, "refs", retire)),
  )
})
