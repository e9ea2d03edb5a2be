// The hooks and the signing that a repository asks of a commit. They are read with the user's settings left as they are.
import { accessSync, constants } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { lineOf, recordsOf } from "../runner/command.ts"
import { bestEffort } from "./disk.ts"
import type { Read } from "./objects.ts"
import type { Repository } from "./repository.ts"

const COMMIT_HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"]

/** `core.hooksPath` may be relative to a worktree, and its folder may be ignored, as husky's is. */
export const hooksFolderOf = (repo: Repository, cwd: string): Read<string> =>
  Effect.map(
    repo.git("read", ["rev-parse", "--path-format=absolute", "--git-path", "hooks"], { cwd, hooks: true }),
    lineOf,
  )

const isExecutable = (file: string): boolean =>
  bestEffort(() => {
    accessSync(file, constants.X_OK)
    return true
  }) ?? false

/** The hooks that a commit in `cwd` would run, and `signing` if it would be signed. */
export const checksOf = Effect.fnUntraced(function* (repo: Repository, cwd: string) {
  const config = (...args: ReadonlyArray<string>) =>
    repo.git("read", ["config", ...args], { cwd, hooks: true, okExitCodes: [1] })
  const [folder, settings, signing] = yield* Effect.all(
    [
      hooksFolderOf(repo, cwd),
      Effect.map(config("-z", "--get-regexp", "^hook\\..+\\.event$"), recordsOf),
      Effect.map(config("--type=bool", "commit.gpgSign"), lineOf),
    ],
    { concurrency: "unbounded" },
  )
  const isSet = (hook: string) => isExecutable(join(folder, hook)) || settings.some((one) => one.endsWith(`\n${hook}`))
  return [...COMMIT_HOOKS.filter(isSet), ...(signing === "true" ? ["signing"] : [])]
})
