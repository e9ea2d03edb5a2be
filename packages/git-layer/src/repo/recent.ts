// A model's step looks its agent up three times, and a process for each would be a third of its cost. So what git said
// last is used again, for as long as the files of the two refs and of the worktree's `HEAD` say the same.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { type Agent, type Branch, isAgent, listBranches } from "./branches.ts"
import { bestEffort, textOf } from "./disk.ts"
import { makeMemo } from "./memo.ts"
import type { Read } from "./objects.ts"
import type { Repository } from "./repository.ts"
import { adminDirOf, gitDirOf } from "./worktree.ts"

const recent = makeMemo<Agent>()

export const noteAgent = (repo: Repository, agent: Agent): void => void recent(repo).set(agent.ref, agent)

const isCurrent = (repo: Repository, { ref, commit, record, worktree }: Agent): boolean => {
  const says = (folder: string, file: string, line: string) => textOf(join(folder, file)) === `${line}\n`
  const admin = adminDirOf(repo, ref)
  const isCheckedOut = worktree !== null && gitDirOf(worktree) === admin && says(admin, "HEAD", `ref: ${ref}`)
  return isCheckedOut && says(repo.commonDir, ref, commit) && says(repo.commonDir, record.ref, record.commit)
}

/** One branch, as it is now. The tree and time in an agent's `head` may be an earlier step's: only lists use them. */
export const readBranch = (repo: Repository, ref: string): Read<Branch | undefined> =>
  Effect.suspend(() => {
    const known = recent(repo).get(ref)
    if (known !== undefined && bestEffort(() => isCurrent(repo, known))) return Effect.succeed(known)
    return Effect.map(listBranches(repo, ref), (branches) => {
      const branch = branches.find((one) => one.ref === ref)
      if (branch !== undefined && isAgent(branch)) noteAgent(repo, branch)
      return branch
    })
  })
