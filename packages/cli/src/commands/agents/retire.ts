import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { AgentNotFound, Agents } from "forkleaf/git-layer"
import { describeRetired, retireAgent } from "../../agents/retiring.ts"
import { agentArgument, agentsLayer } from "../../agents/shared.ts"
import { switchFlag } from "../../flags.ts"
import { printResult } from "../../output.ts"

export const command = Command.make(
  "retire",
  {
    agent: agentArgument,
    force: switchFlag(
      "force",
      "Retire it despite live children, or uncommitted or untransferred work. A running program is killed",
    ),
    recursive: switchFlag("recursive", "Retire its live descendants first"),
  },
  Effect.fn(function* ({ agent, ...options }) {
    const { id, name, retired } = yield* Agents.use((agents) => agents.get(agent))
    if (retired) return yield* new AgentNotFound({ agent })
    const outcome = yield* retireAgent(id, options)
    yield* printResult(outcome, () => describeRetired(outcome, name))
  }, Effect.provide(agentsLayer)),
).pipe(Command.withDescription("Archive an agent's conversation, then delete its worktree and branch"))

export const json = "{ id, commit, ref, descendants, rescued }, and the outcome of archiving it"
