import * as Effect from "effect/Effect"
import type { Conversation, MalformedEntry } from "forkleaf/core"
import { type AgentNotFound, Agents, type AmbiguousName, type GitError } from "forkleaf/git-layer"
import { agentsLayer, type OpenError } from "../../agents/shared.ts"
import type { Globals } from "../../globals.ts"
import { projectAt } from "../../project.ts"

type ReadError = AgentNotFound | AmbiguousName | MalformedEntry | GitError<"read">

export const conversationOf = Effect.fnUntraced(function* (
  agent: string,
): Effect.fn.Return<Conversation, ReadError, Agents> {
  const agents = yield* Agents
  const { id, parent, goal } = yield* agents.get(agent)
  return {
    sessionId: id,
    turns: yield* agents.history(id),
    project: yield* projectAt(agents.repo),
    // Whole, because a secret that was cut short would escape redaction.
    title: goal.trim() || undefined,
    source: "agent",
    parentSessionId: parent ?? undefined,
  }
})

/** The history of a live or retired agent of the repository that `--repo` names, ready to archive. */
export const agentConversation = (agent: string): Effect.Effect<Conversation, ReadError | OpenError, Globals> =>
  Effect.provide(conversationOf(agent), agentsLayer)
