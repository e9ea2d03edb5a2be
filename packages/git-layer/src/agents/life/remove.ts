import { join } from "node:path"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { listed, type Paths } from "../../repo/errors.ts"
import { optionalSwitch, Options } from "#core/input/decode"
import { decodeRequest } from "../../repo/errors.ts"
import { strayedWorktree } from "../../repo/activity.ts"
import { type Agent, isLive, isOwnRecord, RETIRED } from "../../repo/branches.ts"
import { recordMessage, retirementMessage } from "../../repo/commitMessages.ts"
import { findAgent, layoutOfAgent } from "../../repo/lookUp.ts"
import { readRef } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { gitDirOf } from "../../repo/worktree.ts"
import { exists, onDisk } from "../../repo/disk.ts"
import { retireAgent } from "../../writing/steps.ts"
import { writeCommits } from "../../writing/writeCommits.ts"
import { asWriterOfAgent, withLineageLock } from "../../writing/writer.ts"
import { innerRepositoriesWithWork } from "./innerRepositories.ts"
import { strayFiles, uncommittedOf } from "../transfer/leftOut.ts"
import { rescue, type Rescued } from "./rescue.ts"
import { listAllBranches, readAgent } from "../transfer/sides.ts"
import { untransferredWork } from "../transfer/untransferred.ts"

/** A retired agent. */
export interface Removed {
  readonly id: string
  /** The last commit of its record, which `ref` keeps, and with it the last work. */
  readonly commit: string
  readonly ref: string
  /** The files of its worktree that existed nowhere else. Absent if there were none. */
  readonly rescued?: Rescued
}

/** What removing an agent would lose or disturb. */
export type RemoveRefusal =
  | { readonly _tag: "LiveChildren"; readonly ids: Paths }
  | { readonly _tag: "UncommittedWork"; readonly paths: Paths }
  | {
      readonly _tag: "UntransferredWork"
      readonly paths: Paths
      /** Those of `paths` that are repositories inside the worktree, with files or commits that exist nowhere else. */
      readonly repositories?: Paths
    }
  /** The folder is the repository itself, or `git worktree lock` protects it. Force does not help with either. */
  | {
      readonly _tag: "ProtectedWorktree"
      readonly worktree: string
      /** Set if the cause is instead that the worktree is on another branch, or on none. Force then leaves it whole. */
      readonly hasLeftBranch?: boolean
    }

/** The agent was left as it is, for that `reason`. */
export class RemoveRefused extends Data.TaggedError("RemoveRefused")<{
  readonly agent: string
  readonly reason: RemoveRefusal
}> {
  override get message(): string {
    const { agent, reason } = this
    switch (reason._tag) {
      case "LiveChildren":
        return `${agent} has live children: ${listed(reason.ids)}. Retire them first, or use force.`
      case "UncommittedWork":
        return `${agent} has uncommitted work: ${listed(reason.paths)}. Commit and transfer it, or use force.`
      case "UntransferredWork":
        if (reason.repositories !== undefined) {
          return `The worktree of ${agent} holds repositories with uncommitted files, unpushed commits or stashes: ${listed(reason.repositories)}. Push that work or move them elsewhere, or use force to discard it.`
        }
        return `${agent} has untransferred work: ${listed(reason.paths)}. Transfer it, or use force.`
      case "ProtectedWorktree":
        if (reason.hasLeftBranch) {
          return `The worktree ${reason.worktree} has left the agent's branch, so it may hold work that no transfer has seen. Run "git switch agents/${agent}" there and merge that work, or use force, which leaves the worktree as it is.`
        }
        return `${agent} is checked out in ${reason.worktree}, which is the main worktree or is locked. Switch it to another branch, or unlock it.`
    }
  }
}

const refusalOf = Effect.fnUntraced(function* (repo: Repository, agent: Agent, force: boolean) {
  const refuse = (reason: RemoveRefusal) => reason
  const { worktree } = agent
  if (
    worktree !== null &&
    (worktree === repo.home || (yield* onDisk(() => exists(join(gitDirOf(worktree), "locked")))))
  ) {
    return refuse({ _tag: "ProtectedWorktree", worktree })
  }
  if (force) return undefined
  const strayed = yield* strayedWorktree(repo, agent)
  if (strayed !== undefined) return refuse({ _tag: "ProtectedWorktree", worktree: strayed, hasLeftBranch: true })
  const branches = yield* listAllBranches(repo)
  const ids = branches.filter(isLive).flatMap(({ id }) => (id?.startsWith(`${agent.id}-`) ? [id] : []))
  if (ids.length > 0) return refuse({ _tag: "LiveChildren", ids })
  const uncommitted = yield* uncommittedOf(repo, agent)
  if (uncommitted.length > 0) return refuse({ _tag: "UncommittedWork", paths: uncommitted })
  const strays = yield* strayFiles(repo, agent, agent.commit, yield* layoutOfAgent(repo, agent))
  const repositories = yield* innerRepositoriesWithWork(repo, worktree)
  if (repositories.length > 0)
    return refuse({ _tag: "UntransferredWork", paths: [...strays, ...repositories], repositories })
  const untransferred = yield* untransferredWork(repo, branches, [yield* readAgent(repo, agent)])
  const paths = [...strays, ...(untransferred.get(agent.id) ?? [])]
  return paths.length > 0 ? refuse({ _tag: "UntransferredWork", paths }) : undefined
})

/** The record's last commit, which is a new one if the work has moved since the record last named it. */
const lastCommitOf = Effect.fnUntraced(function* (repo: Repository, { id, commit, record, recordedWork }: Agent) {
  if (commit === recordedWork) return record.commit
  const message = recordMessage(retirementMessage(id))
  return (yield* writeCommits(repo, "remove", [{ parents: [record.commit, commit], edits: [], message }])).join("")
})

export const remove = Effect.fn("Agents.remove")(function* (repo: Repository, wanted: string, options: unknown) {
  const { force = false } = yield* decodeRequest("remove", Options({ force: optionalSwitch }), options)
  const retire = Effect.fnUntraced(function* (agent: Agent) {
    const reason = yield* refusalOf(repo, agent, force)
    if (reason !== undefined) return yield* new RemoveRefused({ agent: agent.id, reason })
    const { id, ref, worktree } = agent
    const rescued = worktree === null ? undefined : yield* rescue(repo, agent, worktree)
    const commit = yield* lastCommitOf(repo, agent)
    const kept = { ref: RETIRED + id, from: (yield* readRef(repo, RETIRED + id)) ?? "", to: commit }
    const gone = (isOwnRecord(agent) ? [agent] : [agent, agent.record]).map((tip) => ({
      ref: tip.ref,
      from: tip.commit,
      to: "",
    }))
    yield* retireAgent(repo, { _tag: "Retire", ref, worktree, others: [kept, ...gone] })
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
