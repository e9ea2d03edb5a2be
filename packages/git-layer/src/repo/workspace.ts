// A litany workspace is a folder with a bare `repo.git`, whose `config/*` branches hold a workflow.
import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { GitRunner } from "../GitRunner.ts"
import { lineOf } from "../runner/command.ts"

/** Whether this git folder is that of a litany workspace. One that git cannot open is not. */
export const isWorkspaceRepository = Effect.fnUntraced(function* (gitDir: string) {
  const git = yield* GitRunner
  const ask = (args: ReadonlyArray<string>, stdin?: string) =>
    Effect.map(
      git.run("open repository", { cwd: gitDir, env: { GIT_DIR: gitDir }, args, stdin, okExitCodes: [128] }),
      lineOf,
    )
  const workflows = yield* ask(["for-each-ref", "--format=%(objectname):workflow.yaml", "refs/heads/config/"])
  if (workflows === "") return false
  return (yield* ask(["cat-file", "--batch-check=%(objecttype)"], `${workflows}\n`)).split("\n").includes("blob")
})

/** The repository of the workspace that `folder` is, if it is one. */
export const workspaceRepositoryIn = Effect.fnUntraced(function* (folder: string) {
  const gitDir = join(folder, "repo.git")
  return existsSync(join(gitDir, "HEAD")) && (yield* isWorkspaceRepository(gitDir)) ? gitDir : undefined
})
