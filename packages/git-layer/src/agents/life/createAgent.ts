import { randomInt } from "node:crypto"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import type { Layout } from "forkleaf/core"
import { inLayout } from "#core/dialog"
import { branchNameOf, LIVE, RECORDS } from "../../repo/branches.ts"
import { type Dispatch, dispatchMessage, recordMessage } from "../../repo/commitMessages.ts"
import { listFiles, type Read } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { withLock } from "../../writing/lock.ts"
import { createRefsAndWorktree } from "../../writing/steps.ts"
import { deleting, type Edit, type NewCommit, writeCommits } from "../../writing/writeCommits.ts"
import { isKeeperChild } from "../record/keepers.ts"
import { shownPaths } from "../record/staging.ts"
import { settleName } from "./names.ts"
import type { StartOptions } from "./options.ts"

/** A new agent. `worktree` is the folder that it works in, if it has one. */
export interface Dispatched {
  readonly id: string
  readonly branch: string
  /** The ref of its record. */
  readonly record: string
  /** The dispatch commit, with which its record begins. */
  readonly commit: string
  readonly worktree: string | null
  /** The parent's uncommitted files, which a child does not get. */
  readonly leftOut: ReadonlyArray<string>
}

// Not Effect's Random: two processes with one seed must not make one id.
export const randomNonce = (): number => randomInt(2 ** 32)

/** The plan of a root or a child. */
export interface NewAgent extends Dispatch {
  readonly work: string
  /** The record that this one continues, if any. If that is the work itself, the new agent is one ref too. */
  readonly record: string | undefined
  readonly layout: Layout
  /** What is taken out of that record. */
  readonly cleared: ReadonlyArray<string>
  /** Where its ignored files come from, if not from the main worktree. */
  readonly parentsWorktree: string | null
}

const ownFiles = ({ goal, name, soul, pins = {} }: StartOptions, layout: Layout): ReadonlyArray<Edit> =>
  [
    { path: "goal.md", content: goal },
    { path: "name", content: name },
    { path: "soul.md", content: soul },
    ...Object.entries(pins).map(([file, content]) => ({ path: `.pins/${file}`, content })),
  ].flatMap(({ path, content }) => (content === undefined ? [] : [{ path: inLayout(path, layout), content }]))

/** The dispatch commit comes last. A root's record begins with an empty commit, so that it never leads into the project. */
const commitsOf = (agent: NewAgent, options: StartOptions): ReadonlyArray<NewCommit> => {
  const { work, record, layout, cleared } = agent
  const edits = [...deleting(cleared), ...ownFiles(options, layout)]
  if (record === work) return [{ parents: [work], edits, message: dispatchMessage(agent) }]
  const dispatch: NewCommit = { parents: [record ?? 0, work], edits, message: recordMessage(dispatchMessage(agent)) }
  return record === undefined ? [{ parents: [], edits: [], message: `record [${agent.id}]\n` }, dispatch] : [dispatch]
}

/** Writes the dispatch commit, and gives it a worktree and refs. A failure on the way, even of `leftOut`, leaves no agent. */
export const createAgent = Effect.fnUntraced(function* (
  repo: Repository,
  agent: NewAgent,
  given: StartOptions,
  leftOut: Read<ReadonlyArray<string>> = Effect.succeed([]),
) {
  const { id, work, parentsWorktree } = agent
  const options = { ...given, name: yield* settleName(repo, given) }
  // A worktree that does not need the commit is made meanwhile.
  const writing = yield* Effect.forkScoped(writeCommits(repo, "commit", commitsOf(agent, options)), {
    startImmediately: true,
  })
  const dispatch = Effect.map(Fiber.join(writing), (ids) => ids.at(-1) ?? "")

  const worktree = options.worktree === false ? null : join(repo.agentsDir, id)
  const isOneRef = agent.record === work
  const branch = { ref: LIVE + id, commit: isOneRef ? yield* dispatch : work }
  const record = isOneRef ? branch.ref : RECORDS + id
  const hasDialog = !isOneRef && worktree !== null && agent.record !== undefined && agent.dialog === "kept"
  const files = hasDialog ? yield* listFiles(repo, yield* dispatch, shownPaths(isKeeperChild(agent, {}))) : []
  const checkout = { ...branch, worktree, parentsWorktree, shown: isOneRef ? undefined : files }
  const refs = Effect.map(Effect.andThen(leftOut, dispatch), (commit) =>
    isOneRef ? [branch] : [{ ref: record, commit }, branch],
  )
  yield* withLock(repo, branch.ref, createRefsAndWorktree(repo, checkout, refs))
  const dispatched: Dispatched = {
    id,
    branch: branchNameOf(id),
    record,
    commit: yield* dispatch,
    worktree,
    leftOut: yield* leftOut,
  }
  return dispatched
}, Effect.scoped)
