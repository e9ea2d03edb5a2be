import { join } from "node:path"
import * as Effect from "effect/Effect"
import { branchScopedPaths, type Layout, parseAgentId } from "forkleaf/core"
import { inLayout, layoutOf } from "#core/rules"
import { InvalidRequest, RevisionNotFound } from "../../agentErrors.ts"
import type { Dispatched, StartOptions } from "../../agentTypes.ts"
import { lineOf } from "../command.ts"
import { recordBirth } from "../merging/ledger.ts"
import { branchNameOf, LIVE, listBranches, lookUpAgent, RETIRED } from "../repo/branches.ts"
import { type Dispatch, dispatchMessage } from "../repo/commitMessages.ts"
import { listDispatches } from "../repo/commits.ts"
import { existingPaths } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { withLock } from "../writing/lock.ts"
import { createBranch } from "../writing/steps.ts"
import { deleting, type Edit, writeCommit } from "../writing/writeCommits.ts"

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
}

const ownFiles = ({ goal, name, soul, pins = {} }: StartOptions, layout: Layout): ReadonlyArray<Edit> =>
  [
    { path: "goal.md", content: goal },
    { path: "name", content: name },
    { path: "soul.md", content: soul },
    ...Object.entries(pins).map(([file, content]) => ({ path: `.pins/${file}`, content })),
  ].flatMap(({ path, content }) => (content === undefined ? [] : [{ path: inLayout(path, layout), content }]))

/** Builds the dispatch commit from objects, and only then gives it a worktree and a branch. */
export const giveBirth = Effect.fnUntraced(function* (repo: Repository, birth: Birth, options: StartOptions) {
  const { id, forkPoint, layout, cleared } = birth
  const edits = [...deleting(cleared), ...ownFiles(options, layout)]
  const commit = yield* writeCommit(repo, { parents: [forkPoint], edits, message: dispatchMessage(birth) })
  const worktree = options.worktree === false ? null : join(repo.agentsDir, id)
  yield* recordBirth(repo, id)
  yield* withLock(repo, LIVE + id, createBranch(repo, LIVE + id, commit, worktree))
  const dispatched: Dispatched = { id, branch: branchNameOf(id), commit, worktree }
  return dispatched
})
