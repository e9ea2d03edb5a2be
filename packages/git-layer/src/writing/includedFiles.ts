// `.worktreeinclude` names, in the syntax of `.gitignore`, the ignored files that a new worktree needs: `.env`, say.
import { cpSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { branchScopedPaths } from "forkleaf/core"
import { isWithin } from "#core/dialog"
import { exists, onDisk, textOf } from "../repo/disk.ts"
import type { Repository } from "../repo/repository.ts"
import { blockedFolderOf, gitDirOf } from "../repo/worktree.ts"
import { recordsOf } from "../runner/command.ts"
import { OWN_FOLDER } from "./ownFolder.ts"

const LIST = ".worktreeinclude"

const noteOf = (worktree: string): string => join(gitDirOf(worktree), "forkleaf-included")

/** The files that were copied to a worktree. They are noted, since its worker may change what git ignores. */
export const includedFilesOf = (worktree: string): ReadonlySet<string> => new Set(textOf(noteOf(worktree))?.split("\0"))

/** Copies from the worktree `from` if it has the list, and else from the main one. */
export const copyIncludedFiles = Effect.fnUntraced(function* <const Op extends string>(
  repo: Repository,
  op: Op,
  from: string | null,
  to: string,
  isFlat = false,
) {
  const source = yield* onDisk(() => [from ?? repo.home, repo.home].find((folder) => exists(join(folder, LIST))))
  if (source === undefined) return
  const listing = ["ls-files", "-z", "--others", "--ignored", `--exclude-from=${LIST}`]
  // A flat agent has its own files at the top of its branch.
  const ownPaths = [OWN_FOLDER, ...(isFlat ? branchScopedPaths("flat") : [])]
  // An inner repository is listed as a folder. Dialog never crosses, and nothing is written through a link.
  const isCopyable = (path: string) => !path.endsWith("/") && !isWithin(path, ownPaths) && !blockedFolderOf(to, path)
  const named = recordsOf(yield* repo.git(op, listing, { cwd: source }))
  const stdin = (yield* onDisk(() => named.filter(isCopyable))).map((path) => `./${path}\0`).join("")
  // What the new worktree does not ignore would be committed with the agent's work, secrets and all.
  const ignored = yield* repo.git(op, ["check-ignore", "-z", "--stdin"], { cwd: to, stdin, okExitCodes: [1] })
  const copy = (path: string) => cpSync(join(source, path), join(to, path), { force: false, verbatimSymlinks: true })
  const paths = recordsOf(ignored).map((path) => path.replace(/^\.\//, ""))
  yield* onDisk(() => writeFileSync(noteOf(to), paths.join("\0")))
  yield* onDisk(() => paths.forEach(copy))
})
