import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Schema from "effect/Schema"
import { type ForkLimits, type Layout } from "forkleaf/core"
import { inLayout } from "#core/dialog"
import { parseAgentId } from "#core/family/agentId"
import { InvalidRequest } from "../../repo/errors.ts"
import { optionalTexts, optionalSwitch, optionalText } from "#core/input/decode"
import { isFileName } from "../../repo/disk.ts"
import { branchNameOf, LIVE, RECORDS } from "../../repo/branches.ts"
import { type Dispatch, dispatchMessage, recordMessage } from "../../repo/commitMessages.ts"
import { listFiles, type Read } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { withLock } from "../../writing/lock.ts"
import { createRefsAndWorktree } from "../../writing/steps.ts"
import { deleting, type Edit, type NewCommit, writeCommits } from "../../writing/writeCommits.ts"
import { isKeeperChild } from "../record/keepers.ts"
import { shownPaths } from "../record/staging.ts"

interface NewAgentOptions {
  /**
   * An agent, a commit of an agent's record, or any other commit, which gives only its files. The default is the parent
   * for a child, and the files of `HEAD` for a root.
   */
  readonly from?: string | undefined
  readonly name?: string | undefined
  readonly soul?: string | undefined
  /** Files that the agent always sees, by file name. */
  readonly pins?: Readonly<Record<string, string | Uint8Array>> | undefined
  /** `false` makes only the refs. */
  readonly worktree?: boolean | undefined
}

/** What a root is made from. */
export interface StartOptions extends NewAgentOptions {
  /** Required, unless `from` resumes a conversation. */
  readonly goal?: string | undefined
  /** In a litany workspace, keeps the agent's files under `.forkleaf/`. Anywhere else they are there already. */
  readonly nested?: boolean | undefined
}

/** What a child is made from. */
export interface ForkOptions extends NewAgentOptions, Pick<ForkLimits, "keepers"> {
  readonly goal: string
  /** The default is `worker`. */
  readonly role?: string | undefined
  /** The id of the call that asked for this child. While the child lives, the same key gives the same child. */
  readonly key?: string | undefined
  /** Makes the key give the same child even after that is retired, so that its task is never done twice. */
  readonly once?: boolean | undefined
}

/** A new agent. `worktree` is the folder that it works in, if it has one. */
export interface Dispatched {
  readonly id: string
  readonly branch: string
  /** The ref of its record. */
  readonly record: string
  /** The dispatch commit, with which its record begins. */
  readonly commit: string
  readonly worktree: string | null
  /** The parent's uncommitted files, which a child does not get. It is absent if there are none. */
  readonly leftOut?: ReadonlyArray<string>
}

const commonFields = {
  from: optionalText,
  name: optionalText,
  soul: optionalText,
  pins: Schema.optional(Schema.Record(Schema.String, Schema.Union([Schema.String, Schema.Uint8Array]))),
  worktree: optionalSwitch,
}

export const StartInput = Options({ ...commonFields, goal: optionalText, nested: optionalSwitch })

export const ForkInput = Options({
  ...commonFields,
  goal: Schema.String,
  role: optionalText,
  key: optionalText,
  once: optionalSwitch,
  keepers: optionalTexts,
})

const isBlank = (text: string | undefined): boolean => text?.trim() === ""

const problemWith = ({ goal, name, pins = {}, role }: StartOptions & { readonly role?: string | undefined }) => {
  if (isBlank(goal)) return "The goal is empty. Say what the agent is for."
  if (isBlank(role)) return "The role is empty. Name one, or leave it out."
  if (isBlank(name)) return "The name is empty. Give one, or leave it out."
  if (parseAgentId(name?.trim() ?? "").length > 0) return "A name cannot have the form of an id. Choose another."
  const pin = Object.keys(pins).find((file) => !isFileName(file))
  return pin === undefined ? undefined : `A pin cannot be called ${JSON.stringify(pin)}. Give it a plain file name.`
}

export const checkOptions = (options: Parameters<typeof problemWith>[0]): Effect.Effect<void, InvalidRequest> => {
  const message = problemWith(options)
  return message === undefined ? Effect.void : Effect.fail(new InvalidRequest({ message }))
}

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
  return record === undefined ? [{ parents: [], edits: [], message: `record [${birth.id}]\n` }, dispatch] : [dispatch]
}

/** Writes the dispatch commit, and gives it a worktree and refs. A failure on the way, even of `leftOut`, leaves no agent. */
export const createAgent = Effect.fnUntraced(function* (
  repo: Repository,
  agent: NewAgent,
  options: StartOptions,
  leftOut: Read<Pick<Dispatched, "leftOut">>,
) {
  const { id, work, parentsWorktree } = agent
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
    ...(yield* leftOut),
  }
  return dispatched
}, Effect.scoped)
