import { resolve, sep } from "node:path"
import * as Effect from "effect/Effect"
import { parseAgentId, printAgentId } from "#core/family/agentId"
import { Repo } from "../globals.ts"
import { withAgents } from "./shared.ts"

/** The agents whose dialog must be kept from the worker that runs this command, if a worker does. */
export const ancestorsHere = Effect.gen(function* () {
  // `run` names the agent. A program that was started by hand is in a worktree that is named after it.
  const names = [...resolve(yield* Repo).split(sep), process.env.FORKLEAF_AGENT ?? ""]
  const lineage = names.map(parseAgentId).findLast((segments) => segments.length > 0) ?? []
  const ancestors = lineage.slice(0, -1).map((_, index) => printAgentId(lineage.slice(0, index + 1)))
  const [root] = ancestors
  if (root === undefined) return []
  // A hook must not fail. Where the root's record cannot be read, its id is still known.
  const found = yield* Effect.orElseSucceed(
    withAgents(({ get }) => get(root)),
    () => undefined,
  )
  return [...ancestors, ...(found?.resumes ?? [])]
})
