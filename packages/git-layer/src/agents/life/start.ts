import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import { makeAgentId } from "forkleaf/core"
import { inLayout } from "#core/dialog"
import { DEFAULT_ROLE } from "../../repo/commitMessages.ts"
import { invalid } from "../../repo/InvalidRequest.ts"
import type { Repository } from "../../repo/repository.ts"
import { withLineageLock } from "../../writing/writer.ts"
import { createAgent, type NewAgent, randomNonce } from "./createAgent.ts"
import { projectAt, resolveForkPoint, withoutDialog } from "./forkPoint.ts"
import { decodeStartOptions, type StartOptions } from "./options.ts"

/** Without `from`, a root gets the files of `HEAD` and never a conversation, even in an agent's worktree. */
const rootsBeginning = Effect.fnUntraced(function* (repo: Repository, { from, nested }: StartOptions) {
  const point = yield* resolveForkPoint(repo, from ?? "HEAD")
  const { work, record, layout = nested ? "nested" : "flat" } = point
  if (from !== undefined && record !== undefined) {
    return { work, record, layout, resumes: true, cleared: ["name", ".pins"].map((path) => inLayout(path, layout)) }
  }
  if (repo.isWorkspace) return { work, record: work, layout, resumes: false, cleared: repo.ownPaths(layout) }
  const noted = yield* projectAt(repo, from ?? "HEAD", work)
  const files = record === work ? yield* withoutDialog(repo, point) : { work }
  return { ...noted, ...files, record: undefined, layout: "nested" as const, resumes: false, cleared: [] }
})

export const start = Effect.fn("Agents.start")(function* (repo: Repository, given: unknown) {
  const options = yield* decodeStartOptions(given)
  const beginning = yield* rootsBeginning(repo, options)
  if (options.goal === undefined && !beginning.resumes) {
    return yield* invalid("A new root needs a goal, unless it resumes an agent or a commit of an agent's record.")
  }
  const id = makeAgentId(undefined, yield* DateTime.now, randomNonce())
  const root: NewAgent = { ...beginning, id, role: DEFAULT_ROLE, dialog: "kept", parentsWorktree: null }
  return yield* withLineageLock(repo, createAgent(repo, root, options))
})
