import { dirname, resolve, sep } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import { isWorkspaceRepository } from "#git-layer/repo/workspace"
import type { Input } from "../Input.ts"
import type { Store, StoreFinder } from "./Store.ts"

const read = (gitDir: string): ReturnType<Input["read"]> =>
  Effect.promise(() => import("./readers.ts")).pipe(
    Effect.map(({ readAgents }) => readAgents(gitDir)),
    Stream.unwrap,
    Stream.map(Result.map((conversation) => ({ conversation }))),
  )

const storeAround = (gitDir: string): Store => {
  const workspace = dirname(gitDir)
  return {
    input: { name: workspace, size: 0, isNamed: true, read: () => read(gitDir) },
    owns: (path) => resolve(path).startsWith(workspace + sep),
  }
}

/** If git gives no answer it counts as one, so that reading it reports the failure and no junk is stored. */
const isWorkspace = (gitDir: string) => Effect.orElseSucceed(isWorkspaceRepository(gitDir), () => true)

/** litany's workspaces. The dialog is in `repo.git`: the files beside it are worktrees, and a log of each model call. */
export const litanyWorkspaces: StoreFinder = Effect.fnUntraced(function* (paths) {
  const heads = paths.map((path) => resolve(path)).filter((path) => path.endsWith(`${sep}repo.git${sep}HEAD`))
  const gitDirs = yield* Effect.filter(heads.map(dirname), isWorkspace)
  return gitDirs.map(storeAround)
})
