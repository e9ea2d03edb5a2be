// What a person is in the middle of. git keeps this in files of each worktree, and has no command that lists it.
import { readdirSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { ifThere, onDisk, textOf } from "./disk.ts"
import type { RepositoryFileError } from "./errors.ts"
import { type InvalidRequest, refuse } from "./InvalidRequest.ts"
import type { Repository } from "./repository.ts"
import { worktreeMadeFor } from "./worktree.ts"

/** The files that name a branch which git will set when the activity ends, dropping whatever it gained meanwhile. */
const ACTIVITIES = [
  { file: "rebase-merge/head-name", activity: "rebase" },
  { file: "rebase-merge/update-refs", activity: "rebase" },
  { file: "rebase-apply/head-name", activity: "rebase" },
  { file: "BISECT_START", activity: "bisect" },
] as const

const shortNameOf = (ref: string): string => ref.replace(/^refs\/heads\//, "")

/** Why a branch must not be written to now, if a worktree is rebasing or bisecting it. */
export const activityOn = (repo: Repository, ref: string): InvalidRequest["reason"] | undefined => {
  const name = shortNameOf(ref)
  const admins = join(repo.commonDir, "worktrees")
  const linked = (ifThere(() => readdirSync(admins)) ?? []).map((id) => join(admins, id))
  for (const gitDir of [repo.commonDir, ...linked]) {
    const found = ACTIVITIES.find(({ file }) => {
      const lines = textOf(join(gitDir, file))?.split("\n") ?? []
      return lines.includes(ref) || lines.includes(name)
    })
    if (found === undefined) continue
    const link = textOf(join(gitDir, "gitdir"))?.trimEnd()
    const worktree = link === undefined ? repo.home : dirname(resolve(gitDir, link))
    return { _tag: "BranchBusy", branch: name, worktree, activity: found.activity }
  }
  return undefined
}

export const requireIdle = Effect.fnUntraced(function* (repo: Repository, ref: string) {
  const reason = yield* onDisk(() => activityOn(repo, ref))
  if (reason !== undefined) yield* refuse(reason)
})

interface Checkout {
  readonly ref: string
  readonly worktree: string | null
}

/** The worktree that was made for an agent, if it is now on another branch or on none. */
export const strayedWorktree = (
  repo: Repository,
  { ref, worktree }: Checkout,
): Effect.Effect<string | undefined, RepositoryFileError> =>
  onDisk(() => (worktree === null ? worktreeMadeFor(repo, ref) : undefined))

/** What is done in a worktree that has left the agent's branch would be passed over in silence. */
export const requireOnBranch = Effect.fnUntraced(function* (repo: Repository, agent: Checkout) {
  const strayed = yield* strayedWorktree(repo, agent)
  if (strayed === undefined) return
  yield* requireIdle(repo, agent.ref)
  yield* refuse({ _tag: "LeftBranch", branch: shortNameOf(agent.ref), worktree: strayed })
})
