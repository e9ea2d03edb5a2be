import { existsSync, mkdirSync, realpathSync, renameSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { onDisk } from "../repo/disk.ts"
import type { Repository } from "../repo/repository.ts"
import { adminDirOf } from "../repo/worktree.ts"

/** The person's sparse patterns were not chosen for the agent's task. */
const NOT_SPARSE = ["-c", "core.sparseCheckout=false"]

/** The four files of gitrepository-layout(5). git sees a worktree only once `gitdir` is there, so that comes last. */
const link = (admin: string, ref: string, worktree: string): void => {
  mkdirSync(worktree, { recursive: true })
  mkdirSync(admin, { recursive: true })
  writeFileSync(join(admin, "commondir"), "../..\n")
  writeFileSync(join(admin, "HEAD"), `ref: ${ref}\n`)
  writeFileSync(join(worktree, ".git"), `gitdir: ${admin}\n`)
  writeFileSync(join(admin, "gitdir.new"), `${join(realpathSync(worktree), ".git")}\n`)
  renameSync(join(admin, "gitdir.new"), join(admin, "gitdir"))
}

/**
 * Checks `commit` out in full, in a worktree of the branch `ref`, which need not exist yet.
 * `git worktree add` would cost three more processes, so it is used only where refs are not files.
 */
export const addWorktree = Effect.fnUntraced(function* (repo: Repository, ref: string, commit: string, cwd: string) {
  if (existsSync(join(repo.commonDir, "reftable"))) {
    yield* repo.git("create worktree", [
      ...NOT_SPARSE,
      "worktree",
      "add",
      "-q",
      "--force",
      "--no-checkout",
      "--detach",
      "--",
      cwd,
      commit,
    ])
    yield* repo.git("create worktree", ["symbolic-ref", "HEAD", ref], { cwd })
  } else {
    yield* onDisk(() => link(adminDirOf(repo, ref), ref, cwd))
  }
  yield* repo.git("create worktree", [...NOT_SPARSE, "read-tree", "--reset", "-u", commit], { cwd })
})
