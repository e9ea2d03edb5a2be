import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { Agents } from "forkleaf/git-layer"
import { agentArgument, agentsLayer } from "../../agents/shared.ts"
import { printable, printResult } from "../../output.ts"

export const command = Command.make(
  "checkout",
  { agent: agentArgument },
  Effect.fn(function* ({ agent }) {
    const checkedOut = yield* Agents.use((agents) => agents.checkout(agent))
    yield* printResult(checkedOut, () => [printable(checkedOut.worktree)])
  }, Effect.provide(agentsLayer)),
).pipe(Command.withDescription("Print the folder of an agent's worktree, and make it if it is missing"))

export const json = "{ worktree }"
