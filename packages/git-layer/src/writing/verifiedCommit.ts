// A commit that `git commit` itself makes, so that the repository's hooks run and it is signed.
import { rmSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Branch } from "../repo/branches.ts"
import { hooksFolderOf } from "../repo/checks.ts"
import { exists, onDisk } from "../repo/disk.ts"
import type { Change } from "../repo/objects.ts"
import { digest } from "../repo/processes.ts"
import type { Repository } from "../repo/repository.ts"
import { gitDirOf } from "../repo/worktree.ts"
import { lineOf } from "../runner/command.ts"
import { patiently, rehearse } from "./checkOut.ts"
import { copyIncludedFiles } from "./includedFiles.ts"
import { beginStep, endStep, type Move } from "./journal.ts"
import { recover } from "./recovery.ts"

const gitCommit = Effect.fnUntraced(function* (
  repo: Repository,
  cwd: string,
  message: string,
  {
    settings = [],
    only,
  }: { readonly settings?: ReadonlyArray<string>; readonly only?: ReadonlyArray<Change> | undefined },
) {
  const pathspecs = only?.flatMap(({ bytes }) => [":(literal)", bytes, "\0"]).map((chunk) => Buffer.from(chunk))
  const flags = pathspecs === undefined ? [] : ["--only", "--pathspec-from-file=-", "--pathspec-file-nul"]
  const args = [...settings, "commit", "-q", "--cleanup=whitespace", `--message=${message}`, ...flags]
  yield* repo.git("commit", args, { cwd, hooks: true, stdin: pathspecs && Buffer.concat(pathspecs) })
  return lineOf(yield* repo.git("read", ["rev-parse", "HEAD"], { cwd }))
})

/** Commits in the branch's own worktree, where hooks find their tools. If one refuses, the files are put back. */
export const commitInWorktree = Effect.fnUntraced(function* (
  repo: Repository,
  { ref, commit: from }: Branch,
  cwd: string,
  {
    unsigned,
    changes,
    message,
  }: { readonly unsigned: string; readonly changes: ReadonlyArray<Change>; readonly message: string },
) {
  const staging = yield* repo.git("read", ["diff-index", "--cached", "--quiet", from, "--"], { cwd, okExitCodes: [1] })
  const isMerging = yield* onDisk(() => exists(join(gitDirOf(cwd), "MERGE_HEAD")))
  // What the person has staged must not slip into this commit.
  const only = staging.exitCode !== 0 || isMerging ? changes : undefined
  yield* rehearse(repo, cwd, { _tag: "Move", ref, worktree: cwd, from, to: unsigned, staged: from })

  const back: Move = {
    _tag: "Move",
    ref,
    worktree: cwd,
    from,
    to: from,
    staged: unsigned,
    givenUp: true,
    filesBehind: true,
  }
  yield* beginStep(repo, back)
  const commit = yield* patiently(repo.git("commit", ["read-tree", "-m", "-u", from, unsigned], { cwd })).pipe(
    Effect.andThen(gitCommit(repo, cwd, message, { only })),
    Effect.onError(() => Effect.ignore(recover(repo, ref))),
  )
  yield* endStep(repo, back)
  return commit
})

/** For a branch without a worktree: commits in a passing one, and moves no ref. */
export const commitAside = Effect.fnUntraced(function* (
  repo: Repository,
  { ref, commit: from }: Branch,
  { unsigned, message }: { readonly unsigned: string; readonly message: string },
) {
  // One name for each branch, so that the next attempt clears away what a killed one left.
  const name = `verify-${digest(ref)}`
  const cwd = join(repo.agentsDir, name)
  const discard = onDisk(() => {
    for (const path of [join(repo.commonDir, "worktrees", name), cwd]) rmSync(path, { recursive: true, force: true })
  })
  yield* Effect.acquireRelease(discard, () => Effect.ignore(discard))
  const git = (...args: ReadonlyArray<string>) =>
    repo.git("commit", ["-c", "core.sparseCheckout=false", ...args], { cwd })
  yield* repo.git("commit", ["worktree", "add", "-q", "--no-checkout", "--detach", "--", cwd, from])
  yield* git("read-tree", "--reset", "-u", unsigned)
  yield* copyIncludedFiles(repo, "commit", repo.home, cwd)
  const settings = ["-c", `core.hooksPath=${yield* hooksFolderOf(repo, repo.home)}`]
  return yield* gitCommit(repo, cwd, message, { settings })
}, Effect.scoped)
