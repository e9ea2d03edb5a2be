import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Archivist } from "forkleaf/archivist"
import { AgentNotFound, Agents } from "forkleaf/git-layer"
import { Harness } from "forkleaf/harness"
import { agentArgument, agentsLayer } from "../../agents/shared.ts"
import { switchFlag } from "../../flags.ts"
import { printResult } from "../../output.ts"
import { memoryLayer } from "../../store.ts"

export const command = Command.make(
  "retire",
  {
    agent: agentArgument,
    force: switchFlag("force", "Retire it despite live children, or uncommitted or untransferred work"),
    recursive: switchFlag("recursive", "Retire its live descendants first"),
  },
  Effect.fn(
    function* ({ agent, ...options }) {
      const { id, retired } = yield* Agents.use((agents) => agents.get(agent))
      if (retired) return yield* new AgentNotFound({ agent })
      const outcome = yield* Harness.use((harness) => harness.retire(id, options))
      yield* printResult(outcome, () => [
        ...outcome.descendants.map((descendant) => `Retired ${descendant}.`),
        `Retired ${id}. Its conversation in the memory: ${outcome.status}.`,
      ])
    },
    Effect.provide(Harness.layer.pipe(Layer.provide(Archivist.layer), Layer.provide(memoryLayer))),
    Effect.provide(agentsLayer),
  ),
).pipe(Command.withDescription("Archive an agent's conversation, then delete its worktree and branch"))
