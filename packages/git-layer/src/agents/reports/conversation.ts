import * as Effect from "effect/Effect"
import { cleanConversation, type Conversation, type DialogOptions } from "forkleaf/core"
import { listCommits, timeOf } from "../../repo/commits.ts"
import { AgentNotFound } from "../../repo/errors.ts"
import { findLiveOrRetired, withHeaders } from "../../repo/lookUp.ts"
import { findPlace } from "../../repo/project.ts"
import type { Repository } from "../../repo/repository.ts"
import { history } from "../record/history.ts"
import { footprintOf } from "./footprint.ts"
import { infoOf } from "./list.ts"

export const conversation = Effect.fn("Agents.conversation")(function* (
  repo: Repository,
  wanted: string,
  options: DialogOptions,
) {
  const [agent] = yield* withHeaders(repo, [yield* findLiveOrRetired(repo, wanted)])
  if (agent === undefined) return yield* new AgentNotFound({ agent: wanted })
  const { id, parent, goal, commit } = infoOf(repo, agent, undefined)
  const turns = yield* history(repo, id, options)
  // A session without words is not stored, and the goal is all that would show what this agent was for.
  const isSilent = goal.trim() !== "" && cleanConversation(turns).every(({ content }) => content.trim() === "")
  const [tip] = isSilent ? yield* listCommits(repo, [commit], ["-1"]) : []
  const place = yield* findPlace({ cwd: repo.home })
  const footprint = yield* footprintOf(repo, agent)
  const result: Conversation = {
    sessionId: id,
    turns: tip === undefined ? turns : [{ role: "user", content: goal, timestamp: timeOf(tip.epochSeconds) }],
    project: place.project,
    places: [place],
    // Whole, because a secret that was cut short would escape redaction.
    title: goal.trim() || undefined,
    source: "agent",
    parentSessionId: parent ?? undefined,
    ...(footprint && { footprint }),
  }
  return result
})
