import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type DialogOptions, type Layout, prunePaths } from "forkleaf/core"
import { isWithin, layoutOf } from "#core/dialog"
import { optionalTexts, Options } from "#core/input/decode"
import type { GitError } from "./GitError.ts"
import { GitRunner } from "./GitRunner.ts"
import { decodeFor, recordsOf } from "./runner/command.ts"

/** Without `:/`, a call from `src/` would mean `src/messages`. */
const fromTheTop = (path: string): string => `:/${path}`

/** A misspelt layout from plain JavaScript would prune nothing, and succeed. */
const Request = Schema.Struct({
  worktree: Schema.String,
  role: Schema.String,
  options: Options({ keepers: optionalTexts, layout: Schema.optional(Schema.Literals(["flat", "nested"])) }),
})

/** Stages the removal of the dialog that a child's worktree inherited. A keeper keeps it, and git is not called. */
export const pruneInheritedDialog = Effect.fn("pruneInheritedDialog")(function* (
  worktree: string,
  role: string,
  options?: DialogOptions,
): Effect.fn.Return<void, GitError<"rm inherited dialog">, GitRunner> {
  const request = yield* decodeFor("rm inherited dialog", "pruneInheritedDialog", Request, { worktree, role, options })
  const paths = prunePaths(role, request.options)
  if (paths.length === 0) return
  const git = yield* GitRunner
  // Without --sparse, git exits 0 in a sparse checkout and leaves the dialog in the index.
  const args = ["rm", "-r", "-q", "--ignore-unmatch", "--sparse", "--", ...paths.map(fromTheTop)]
  yield* git.run("rm inherited dialog", { cwd: worktree, args })
})

/** What `pruneInheritedDialog` would do in a worktree. */
export interface PrunePreview {
  readonly layout: Layout
  /** The files that the prune would remove. */
  readonly paths: ReadonlyArray<string>
  /** Dialog that git does not track, so that the prune leaves it on disk. */
  readonly untracked: ReadonlyArray<string>
}

/** Reads a worktree's layout, and what `pruneInheritedDialog` would do in it. */
export const previewPrune = Effect.fn("previewPrune")(function* (
  worktree: string,
  role: string,
  options?: Pick<DialogOptions, "keepers">,
): Effect.fn.Return<PrunePreview, GitError<"list dialog">, GitRunner> {
  const request = yield* decodeFor("list dialog", "previewPrune", Request, { worktree, role, options })
  const git = yield* GitRunner
  const list = (which: string, paths: ReadonlyArray<string>) => {
    const args = ["ls-files", "-z", "--full-name", "--deduplicate", which, "--", ...paths.map(fromTheTop)]
    return Effect.map(git.run("list dialog", { cwd: worktree, args }), recordsOf)
  }
  const tracked = yield* list("--cached", [""])
  const layout = layoutOf((path) => tracked.includes(path))
  const pruned = prunePaths(role, { ...request.options, layout })
  const untracked = pruned.length === 0 ? [] : yield* list("--others", pruned)
  return { layout, paths: tracked.filter((path) => isWithin(path, pruned)), untracked }
})
