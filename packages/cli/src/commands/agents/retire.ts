import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Archivist } from "forkleaf/archivist"
import { Agents } from "forkleaf/git-layer"
import { agentArgument, agentsLayer } from "../../agents/shared.ts"
import { switchFlag } from "../../flags.ts"
import { printResult } from "../../output.ts"
import { memoryLayer } from "../../store.ts"
import { conversationOf } from "./agentConversation.ts"

const archive = Effect.fnUntraced(function* (id: string) {
  const archivist = yield* Archivist
  return yield* archivist.archiveConversation(yield* conversationOf(id))
})

export const command = Command.make(
  "retire",
  {
    agent: agentArgument,
    force: switchFlag("force", "Retire it despite live children, or uncommitted or untransferred work"),
  },
  Effect.fn(
    function* ({ agent, force }) {
      const agents = yield* Agents
      const { id, commit } = yield* agents.get(agent)
      const first = yield* archive(id)
      const removed = yield* agents.remove(id, { force })
      // An entry may have been appended between the two.
      const outcome = removed.commit === commit ? first : yield* archive(id)
      yield* printResult({ ...removed, ...outcome }, () => [
        `Retired ${id}. Its conversation in the memory: ${outcome.status}.`,
      ])
    },
    Effect.provide(Layer.provide(Archivist.layer, memoryLayer)),
    Effect.provide(agentsLayer),
  ),
).pipe(Command.withDescription("Archive an agent's conversation, then delete its worktree and branch"))
