import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { decodeInput, optionalText } from "../input.ts"
import { type Agent, type Branch, HEADS, listBranches, pickAgent } from "../repo/branches.ts"
import { updateMessage } from "../repo/commitMessages.ts"
import type { Repository } from "../repo/repository.ts"
import { applying } from "../writing/writeCommits.ts"
import { asWriterOf, commitOn } from "../writing/writer.ts"
import { enterInLedger, mergeOrRefuse, otherSideOf, sourceOf } from "./exchange.ts"

/** What an update did. The files in `conflicts` must be settled before a transfer. */
export interface Updated {
  /** `null` if there was nothing new. */
  readonly commit: string | null
  readonly conflicts: ReadonlyArray<string>
}

const takeWork = Effect.fnUntraced(function* (repo: Repository, agent: Agent, other: Branch) {
  const merged = yield* mergeOrRefuse(repo, agent, other, "update")
  const { changes, conflicts } = merged
  // A conflict in a binary file changes nothing, but the commit must still record that it was seen.
  if (changes.length === 0 && conflicts.length === 0) return { commit: null, conflicts }
  yield* enterInLedger(repo, merged, agent)
  return {
    commit: yield* commitOn(repo, agent, applying(changes), updateMessage(agent.id, sourceOf(other))),
    conflicts,
  }
})

export const update = Effect.fn("Agents.update")(function* (repo: Repository, wanted: string, options: unknown) {
  const { from } = yield* decodeInput(Schema.Struct({ from: optionalText }), "the options of update", options)
  const branches = yield* listBranches(repo, HEADS)
  const seen = yield* pickAgent(repo, branches, wanted)
  const other = yield* otherSideOf(repo, branches, seen, from)
  return yield* asWriterOf(repo, seen, (agent) => takeWork(repo, agent, other))
})
