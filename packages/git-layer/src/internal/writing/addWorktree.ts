import { existsSync, mkdirSync, realpathSync, renameSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Repository } from "../repo/repository.ts"
import { recordDirOf } from "../repo/worktree.ts"
import { onDisk } from "../system.ts"

/** A sparse checkout's patterns would hide the agent's own files from it. */
const NOT_SPARSE = ["-c", "core.sparseCheckout=false"]

/** The four files of gitrepository-layout(5). git sees a worktree only once `gitdir` is there, so that comes last. */
const link = (record: string, ref: string, worktree: string): void => {
  mkdirSync(worktree, { recursive: true })
  mkdirSync(record, { recursive: true })
  writeFileSync(join(record, "commondir"), "../..\n")
  writeFileSync(join(record, "HEAD"), `ref: ${ref}\n`)
  writeFileSync(join(worktree, ".git"), `gitdir: ${record}\n`)
  writeFileSync(join(record, "gitdir.new"), `${join(realpathSync(worktree), ".git")}\n`)
  renameSync(join(record, "gitdir.new"), join(record, "gitdir"))
}

/**
 * Checks `commit` out in full, and then makes the branch: a reset of an unborn branch does both, in that order.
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
    yield* onDisk(() => link(recordDirOf(repo, ref), ref, cwd))
  }
  yield* repo.git("create worktree", [...NOT_SPARSE, "reset", "-q", "--hard", commit, "--"], { cwd })
})
