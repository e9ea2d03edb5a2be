import * as Effect from "effect/Effect"
import type { Footprint } from "forkleaf/core"
import { listSendings } from "../../merging/sendings.ts"
import { type Agent, isOwnRecord } from "../../repo/branches.ts"
import { sourcesOf } from "../../repo/commitMessages.ts"
import { findDispatch, listCommits, withChanges, workAt } from "../../repo/commits.ts"
import { pathsOf } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"

/** A worker may have rebased onto the project's commits, and those are on a branch of the project. */
const ON_NO_PROJECT_BRANCH = ["--not", "--exclude=agents/*", "--branches", "--not"]

/** The commits that its worker made. Where its dialog is among them, they are passed over. */
const ownCommits = Effect.fnUntraced(function* (repo: Repository, agent: Agent) {
  const dispatch = isOwnRecord(agent) ? undefined : yield* findDispatch(repo, agent)
  if (dispatch === undefined) return []
  const flags = ["--first-parent", "--no-merges", "--reverse", ...ON_NO_PROJECT_BRANCH]
  const commits = yield* listCommits(repo, [agent.commit, `^${workAt(dispatch)}`], flags)
  return commits.filter(({ message }) => sourcesOf(message).length === 0)
})

/** The files that an agent changed, and the commits of its transfers. Nothing, if there are none. */
export const footprintOf = Effect.fnUntraced(function* (repo: Repository, agent: Agent) {
  const [sendings, own] = yield* Effect.all([listSendings(repo), ownCommits(repo, agent)], { concurrency: 2 })
  const landings = sendings
    .filter(({ kind, from, onto, landing }) => kind === "transfer" && from === agent.id && landing !== onto)
    .map(({ landing, onto }) => ({ commit: landing, parents: [onto] }))
  const changed = yield* withChanges(repo, [...own, ...landings], [])
  const files = [...new Set(changed.flatMap(({ changes }) => pathsOf(changes)))]
  const footprint: Footprint = { files, commands: [], commits: landings.map(({ commit }) => commit) }
  return files.length === 0 ? undefined : footprint
})
