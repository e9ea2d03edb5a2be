// Files that `archive` meets in a folder, and that must not be read one by one.
import { dirname, resolve, sep } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import type { GitRunner } from "forkleaf/git-layer"
import { isWorkspaceRepository } from "#git-layer/repo/workspace"
import type { Input } from "./Input.ts"

interface Store {
  /** Gives all its conversations. */
  readonly input: Input
  readonly owns: (path: string) => boolean
}

const storeInput = (name: string, reader: "readAgents" | "readPerTurnStore", path: string): Input => ({
  name,
  size: 0,
  isNamed: true,
  read: () =>
    Effect.promise(() => import("./storeReaders.ts")).pipe(
      Effect.map((readers) => readers[reader](path)),
      Stream.unwrap,
      Stream.map(Result.map((conversation) => ({ conversation }))),
    ),
})

/** Below the root of an `EpisodicStore` are its sessions, and the counters that go with them. */
const perTurnFile = /^(.*)[/\\]memory_tree[/\\](?:content[/\\]episodic|\.episodic-next)[/\\]/s

const rootOf = (path: string): string | undefined => perTurnFile.exec(resolve(path))?.[1]

const perTurnStoreAt = (root: string): Store => ({
  input: storeInput(root, "readPerTurnStore", root),
  owns: (path) => rootOf(path) === root,
})

/** litany's dialog is in `repo.git`: the files beside it are worktrees, and a log of each model call. */
const workspaceAround = (gitDir: string): Store => ({
  input: storeInput(dirname(gitDir), "readAgents", gitDir),
  owns: (path) => resolve(path).startsWith(dirname(gitDir) + sep),
})

/** If git gives no answer it counts as one, so that reading it reports the failure and no junk is stored. */
const isWorkspace = (gitDir: string) => Effect.orElseSucceed(isWorkspaceRepository(gitDir), () => true)

/** The per-turn stores and litany workspaces that some files are part of. */
export const storesAmong = Effect.fnUntraced(function* (
  paths: ReadonlyArray<string>,
): Effect.fn.Return<ReadonlyArray<Store>, never, GitRunner> {
  const roots = new Set(paths.flatMap((path) => rootOf(path) ?? []))
  const heads = paths.map((path) => resolve(path)).filter((path) => path.endsWith(`${sep}repo.git${sep}HEAD`))
  const gitDirs = yield* Effect.filter(heads.map(dirname), isWorkspace)
  return [...Array.from(roots, perTurnStoreAt), ...gitDirs.map(workspaceAround)]
})
