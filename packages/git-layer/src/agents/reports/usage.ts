import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type { Usage } from "forkleaf/core"
import { parseEntry, parseEntryPath } from "#core/context/entryFile"
import { readUsage, sumUsage } from "#core/context/usage"
import { inLayout } from "#core/dialog"
import { parseJson } from "#core/input/json"
import { type AgentCommits, withCommits, withDialogChanges } from "../../repo/agentCommits.ts"
import { isAgent, listBranches, LIVE, RETIRED } from "../../repo/branches.ts"
import { trailerOf } from "../../repo/commitMessages.ts"
import { type AgentHeader, findLiveOrRetired, withHeaders } from "../../repo/lookUp.ts"
import { readFiles } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { AGENTS_AT_ONCE } from "../record/transcripts.ts"
import { entriesWritten } from "../record/written.ts"

type Known = AgentHeader & AgentCommits

const TRANSCRIPTS = [inLayout("messages", "flat"), inLayout("messages", "nested")]

const usageOfSome = Effect.fnUntraced(function* (repo: Repository, agents: ReadonlyArray<Known>) {
  // What an agent was born with was spent by another.
  const own = agents.map(({ commits }) => commits.slice(1))
  const log = yield* withDialogChanges(repo, own.flat(), TRANSCRIPTS)
  const outputs = agents.map(({ layout }, index) => {
    const written = entriesWritten(log.splice(0, own[index]?.length), layout)
    return written.filter(({ path }) => parseEntryPath(path, layout)?.kind === "model")
  })
  const files = yield* readFiles(repo, outputs.flat())
  return agents.map(({ layout, commits }, index) => {
    const entries = files
      .splice(0, outputs[index]?.length)
      .map((file) => Result.getOrUndefined(parseEntry(file, layout)))
    const ofSteps = entries.map((entry) => (entry?.kind === "model" ? entry.usage : undefined))
    const ofSummaries = commits.flatMap(({ message }) => trailerOf(message, "Usage") ?? []).map(parseJson)
    return sumUsage([...ofSteps, ...ofSummaries].map(readUsage))
  })
})

/** What each agent's model has spent: on its entries, also those that were compacted away, and on its summaries. */
export const usageOfEach = Effect.fnUntraced(function* (repo: Repository, agents: ReadonlyArray<Known>) {
  const chunks = yield* Effect.forEach(Arr.chunksOf(agents, AGENTS_AT_ONCE), (some) => usageOfSome(repo, some))
  const usages: ReadonlyArray<Usage> = chunks.flat()
  return usages
})

export const usage = Effect.fn("Agents.usage")(function* (repo: Repository, wanted: string) {
  const { id } = yield* findLiveOrRetired(repo, wanted)
  // An id starts with those of its ancestors.
  const family = (yield* listBranches(repo, `${LIVE}${id}*`, `${RETIRED}${id}*`)).filter(isAgent)
  return sumUsage(yield* usageOfEach(repo, yield* withCommits(repo, yield* withHeaders(repo, family))))
})
