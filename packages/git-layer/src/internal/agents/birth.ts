import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { branchScopedPaths, type ForkLimits, type Layout, parseAgentId } from "forkleaf/core"
import { inLayout, layoutOf } from "#core/rules"
import { lineOf } from "../../runner/command.ts"
import { InvalidRequest, RevisionNotFound } from "../errors.ts"
import { optionalRoles, optionalSwitch, optionalText } from "../input.ts"
import { recordBirth } from "../merging/ledger.ts"
import { branchNameOf, LIVE, listBranches, lookUpAgent, RETIRED } from "../repo/branches.ts"
import { type Dispatch, dispatchMessage } from "../repo/commitMessages.ts"
import { listDispatches } from "../repo/commits.ts"
import { existingPaths } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { withLock } from "../writing/lock.ts"
import { createBranch } from "../writing/steps.ts"
import { deleting, type Edit, writeCommit } from "../writing/writeCommits.ts"

interface BirthOptions {
  /** A commit, or an agent's id or name. The default is `HEAD` for a root, and the parent's tip for a child. */
  readonly from?: string | undefined
  readonly name?: string | undefined
  readonly soul?: string | undefined
  /** Files that the agent always sees, by file name. */
  readonly pins?: Readonly<Record<string, string | Uint8Array>> | undefined
  /** `false` makes only the branch. */
  readonly worktree?: boolean | undefined
}

/** What a root is made from. */
export interface StartOptions extends BirthOptions {
  /** Required, unless `from` is an agent's commit. */
  readonly goal?: string | undefined
  /** Keeps the agent's files under `.forkleaf/`. An agent's commit keeps the layout that it has. */
  readonly nested?: boolean | undefined
}

/** What a child is made from. */
export interface ForkOptions extends BirthOptions, Pick<ForkLimits, "keepers"> {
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
  /** The dispatch commit. */
  readonly commit: string
  readonly worktree: string | null
  /** The parent's uncommitted files, which a child does not get. It is absent if there are none. */
  readonly leftOut?: ReadonlyArray<string>
}

const birthFields = {
  from: optionalText,
  name: optionalText,
  soul: optionalText,
  pins: Schema.optional(Schema.Record(Schema.String, Schema.Union([Schema.String, Schema.Uint8Array]))),
  worktree: optionalSwitch,
}

export const StartInput = Schema.Struct({ ...birthFields, goal: optionalText, nested: optionalSwitch })

export const ForkInput = Schema.Struct({
  ...birthFields,
  goal: Schema.String,
  role: optionalText,
  key: optionalText,
  once: optionalSwitch,
  keepers: optionalRoles,
})

const isBlank = (text: string | undefined): boolean => text?.trim() === ""

/** One segment of a path, which no file system takes for `.`, `..` or `.git`. */
const isFileName = (name: string): boolean =>
  !/[/\\\0]|^(\.git|git~1)?[. ]*(:|$)/i.test(name.replace(/\p{Cf}/gu, "")) && Buffer.byteLength(name) <= 255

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

const resolveRevision = Effect.fnUntraced(function* (repo: Repository, revision: string) {
  const args = ["rev-parse", "-q", "--verify", "--end-of-options", `${revision}^{commit}`]
  const options = { cwd: repo.folder, okExitCodes: [1] }
  const answer = revision.includes("\0") ? "" : lineOf(yield* repo.git("resolve fork point", args, options))
  if (/^[\da-f]+$/.test(answer)) return answer
  const agent = yield* lookUpAgent(repo, yield* listBranches(repo, LIVE, RETIRED), revision)
  return agent?.commit ?? (yield* new RevisionNotFound({ revision, wanted: "commit" }))
})

interface ForkPoint {
  readonly commit: string
  /** An agent made it, so its branch-scoped paths are not the project's. */
  readonly isAgents: boolean
  /** The layout that it has or needs. Nothing, if either will do. */
  readonly layout: Layout | undefined
}

export const resolveForkPoint = Effect.fnUntraced(function* (repo: Repository, revision: string) {
  const commit = yield* resolveRevision(repo, revision)
  const atTheTop = yield* existingPaths(repo, commit, [".", inLayout("goal.md", "nested")])
  // On macOS and Windows, a project's Skills/ and an agent's skills/ would be one folder.
  const ownPaths = [...branchScopedPaths("flat"), inLayout("goal.md", "nested")]
  const found = atTheTop.filter((path) => ownPaths.includes(path.toLowerCase()))
  const layout = layoutOf((path) => found.includes(path))
  // A project may have a goal.md of its own.
  const isAgents =
    found.includes(inLayout("goal.md", layout)) && (yield* listDispatches(repo, commit, ["-1"])).length > 0
  const point: ForkPoint = { commit, isAgents, layout: isAgents ? layout : found.length > 0 ? "nested" : undefined }
  return point
})

export interface Birth extends Dispatch {
  readonly forkPoint: string
  readonly layout: Layout
  /** What is taken out of the fork point's tree. */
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

/** Builds the dispatch commit from objects alone, so that a failure up to here leaves no agent. */
export const writeDispatch = Effect.fnUntraced(function* (repo: Repository, birth: Birth, options: StartOptions) {
  const { forkPoint, layout, cleared } = birth
  const edits = [...deleting(cleared), ...ownFiles(options, layout)]
  return yield* writeCommit(repo, { parents: [forkPoint], edits, message: dispatchMessage(birth) })
})

/** Gives a dispatch commit its worktree and its branch. */
export const giveBirth = Effect.fnUntraced(function* (
  repo: Repository,
  birth: Birth,
  commit: string,
  options: StartOptions,
) {
  const { id } = birth
  const worktree = options.worktree === false ? null : join(repo.agentsDir, id)
  yield* recordBirth(repo, id)
  yield* withLock(repo, LIVE + id, createBranch(repo, LIVE + id, commit, worktree, birth.parentsWorktree))
  const dispatched: Dispatched = { id, branch: branchNameOf(id), commit, worktree }
  return dispatched
})
