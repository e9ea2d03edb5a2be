import * as Effect from "effect/Effect"
import { optionalText, Options } from "#core/input/decode"
import { compare } from "../../merging/comparison.ts"
import { type Agent, type Branch, nameOf, RETIRED } from "../../repo/branches.ts"
import { updateMessage } from "../../repo/commitMessages.ts"
import { decodeRequest } from "../../repo/InvalidRequest.ts"
import { pickAgent } from "../../repo/lookUp.ts"
import type { Repository } from "../../repo/repository.ts"
import { asWriterOfAgent } from "../../writing/writer.ts"
import { land } from "./landing.ts"
import { listAllBranches, otherSideOf, readAgent, readPair } from "./sides.ts"

/** What an update did. The files in `conflicts` must be settled before a transfer. */
export interface Updated {
  /** `null` if there was nothing new. */
  readonly commit: string | null
  readonly conflicts: ReadonlyArray<string>
}

const takeWork = Effect.fnUntraced(function* (
  repo: Repository,
  branches: ReadonlyArray<Branch>,
  live: Agent,
  giver: Branch,
) {
  const agent = yield* readAgent(repo, live)
  const { history, other } = yield* readPair(repo, branches, agent, agent.commit, giver)
  const { baseFor, mergeOn, offered } = yield* compare(history, agent, agent.commit, other, "update")
  const { base, changes, conflicts } = yield* mergeOn((yield* baseFor()).tree)
  const source = { name: nameOf(other), commit: other.commit }
  // A conflict in a binary file changes nothing, but a commit must still show that it was met.
  const message = changes.length + conflicts.length === 0 ? undefined : updateMessage(agent.id, source)
  const sent = { kind: "update", from: source.name, source: source.commit, base, declined: [], conflicts } as const
  const commit =
    base === offered && message === undefined ? null : yield* land(history, agent, sent, { changes, message })
  const updated: Updated = { commit, conflicts }
  return updated
}, Effect.scoped)

export const update = Effect.fn("Agents.update")(function* (repo: Repository, wanted: string, options: unknown) {
  const { from } = yield* decodeRequest("update", Options({ from: optionalText }), options)
  const branches = yield* listAllBranches(repo)
  const current = branches.filter(({ ref }) => !ref.startsWith(RETIRED))
  const seen = yield* pickAgent(repo, current, wanted)
  const other = yield* otherSideOf(repo, current, yield* readAgent(repo, seen), from)
  return yield* asWriterOfAgent(repo, seen.id, "work", (agent) => takeWork(repo, branches, agent, other))
})
