// An agent's diff, with the commands that bring exactly that, or that get past what would stop it.
import * as Effect from "effect/Effect"
import type { Agents, Diff } from "forkleaf/git-layer"
import type { Changes } from "../api/agents.ts"
import type { Commands } from "./Commands.ts"
import { filesOf } from "./patches.ts"

interface Wanted {
  readonly id: string
  readonly into?: string | undefined
  readonly at?: string | undefined
}

/** An agent whose parent or first branch is gone is compared with the usual names of a project's branch. */
const diffOf = (agents: Agents["Service"], { id, into, at }: Wanted) =>
  Effect.catchReason(agents.diff(id, { into, at }), "InvalidRequest", "NoTarget", (_, refusal) =>
    agents.diff(id, { into: "main", at }).pipe(
      Effect.catchTag("RevisionNotFound", () => agents.diff(id, { into: "master", at })),
      Effect.catchTag("RevisionNotFound", () => refusal),
    ),
  )

const withoutMarkers = ({ unresolved }: Diff, files: Changes["files"]): ReadonlyArray<string> =>
  unresolved.filter((path) => !files.some((file) => file.path === path && file.patch.includes("\n+<<<<<<<")))

export const reviewOf = Effect.fnUntraced(function* (agents: Agents["Service"], commands: Commands, wanted: Wanted) {
  const diff = yield* diffOf(agents, wanted)
  const { id } = wanted
  const { parent, worktree, work, commit: record } = yield* agents.get(id)
  const { commit, conflicts, unresolved, needsCommits, takenOut, leftOut } = diff
  const into = diff.into === parent && wanted.into === undefined ? undefined : diff.into
  const files = filesOf(diff)
  const settled = withoutMarkers(diff, files)
  const canBeTaken = settled.length > 0 && settled.length === conflicts.length
  const changes: Changes = {
    commit,
    hasNewer: commit !== work && commit !== record,
    into,
    worktree,
    files,
    conflicts,
    needsCommits,
    takenOut,
    leftOut,
    commands: {
      transfer: commands.transfer(id, { at: commit, into }),
      update: conflicts.length > unresolved.length + needsCommits.length ? commands.update(id, into) : undefined,
      commit: commands.commit(id),
      transferLatest: commands.transfer(id, { into }),
      asSettled: canBeTaken ? commands.transfer(id, { at: commit, into, settled }) : undefined,
    },
  }
  return changes
})
