// A transfer onto a new branch, for a pull request.
import * as Effect from "effect/Effect"
import { parseAgentId } from "forkleaf/core"
import { InvalidRequest } from "../errors.ts"
import { type Agent, type Branch, HEADS, LIVE } from "../repo/branches.ts"
import { parseDispatch, sourcePattern, workSourcesOf } from "../repo/commitMessages.ts"
import { listCommits, listDispatches } from "../repo/commits.ts"
import type { Repository } from "../repo/repository.ts"

const invalid = (message: string) => new InvalidRequest({ message })

/** The newest commit of the project that the agent has: its last update from there, or else where its root began. */
const projectCommitOf = Effect.fnUntraced(function* (repo: Repository, agent: Agent) {
  const start = (yield* listDispatches(repo, agent.commit)).at(-1)?.parents[0]
  if (start === undefined) return undefined
  const own = yield* listCommits(repo, [agent.commit, `^${start}`], ["--first-parent"])
  const updates = own.filter(({ message }) => !parseDispatch(message)).flatMap(({ message }) => workSourcesOf(message))
  const newest = updates.find(({ name }) => parseAgentId(name).length === 0)?.commit
  // A clone may lack that commit, and a branch with a copy of an agent's commits would bring dialog along.
  const [found] = newest === undefined ? [] : yield* listCommits(repo, [newest], ["-1", "--ignore-missing"])
  const isUsable = found !== undefined && (yield* listDispatches(repo, found.commit, ["-1"])).length === 0
  return isUsable ? found.commit : start
})

/** The branch `name` as it would be made. One that exists will do only if it is this agent's from an earlier transfer. */
export const branchToCreate = Effect.fnUntraced(function* (
  repo: Repository,
  branches: ReadonlyArray<Branch>,
  agent: Agent,
  name: string | undefined,
) {
  if (name === undefined) return yield* invalid("A new branch needs a name. Give it as the branch to transfer into.")
  const ref = name.startsWith(HEADS) ? name : HEADS + name
  const existing = branches.find((branch) => branch.ref === ref)
  if (existing !== undefined && existing.id === undefined) {
    const grep = `--grep=${sourcePattern(agent.id)}`
    const earlier = yield* listCommits(repo, [existing.commit, `^${agent.commit}`], ["-1", grep])
    if (earlier.length > 0) return { branch: existing, isNew: false }
    return yield* invalid(
      `The branch ${name} exists already. Choose another name, or transfer without making a branch.`,
    )
  }
  const isReserved = `${ref}/`.startsWith(LIVE) || ref === `${HEADS}HEAD` || /^-|\0/.test(name)
  if (isReserved || (yield* repo.git("read", ["check-ref-format", ref], { okExitCodes: [1] })).exitCode !== 0) {
    return yield* invalid(`A new branch cannot be called ${JSON.stringify(name)}. Choose a name such as fix/checkout.`)
  }
  const commit = yield* projectCommitOf(repo, agent)
  if (commit === undefined) return yield* invalid(`Nothing shows where ${agent.id} began. Make the branch with git.`)
  const branch: Branch = { ref, commit, worktree: null, id: undefined }
  return { branch, isNew: true }
})
