import { resolve } from "node:path"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { GitRunner, previewPrune, pruneInheritedDialog } from "forkleaf/git-layer"
import { isKeeper } from "#core/dialog"
import { indented, roleFlags } from "../../agents/shared.ts"
import { switchFlag } from "../../flags.ts"
import { Repo } from "../../globals.ts"
import { oneLine, plural, printResult, warn } from "../../output.ts"

export const command = Command.make(
  "prune",
  { ...roleFlags, dryRun: switchFlag("dry-run", "List the files, and change nothing") },
  Effect.fn(function* ({ role, keepers, dryRun }) {
    const worktree = resolve(yield* Repo)
    const { layout, paths, untracked } = yield* previewPrune(worktree, role, { keepers })
    if (!dryRun) yield* pruneInheritedDialog(worktree, role, { keepers, layout })
    yield* printResult({ paths, untracked, layout }, () => {
      if (isKeeper(role, { keepers })) return [`A ${oneLine(role)} keeps the dialog.`]
      if (paths.length === 0) return ["No dialog to remove."]
      return [
        `${dryRun ? "Would remove" : "Staged the removal of"} ${plural(paths.length, "file")}:`,
        ...indented(paths),
      ]
    })
    if (untracked.length > 0) yield* warn(`untracked dialog stays on disk: ${untracked.map(oneLine).join(", ")}`)
  }, Effect.provide(GitRunner.layer)),
).pipe(Command.withDescription("Stage the removal of the dialog that this worktree inherited"))

export const json = "{ paths, untracked, layout }"
