import * as Command from "effect/cli/Command"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Agents } from "forkleaf/git-layer"
import { agentLines } from "../../agents/agentLines.ts"
import { agentsLayer } from "../../agents/shared.ts"
import { switchFlag } from "../../flags.ts"
import { printResult } from "../../output.ts"

export const command = Command.make(
  "agents",
  { retired: switchFlag("retired", "Draw the retired agents too") },
  Effect.fn(function* ({ retired }) {
    const agents = yield* Agents.use(({ status }) => status({ retired }))
    const now = yield* Clock.currentTimeMillis
    yield* printResult({ agents }, () =>
      agents.length === 0 ? ['No agents. Make one with "forkleaf run --new".'] : agentLines(agents, now),
    )
  }, Effect.provide(agentsLayer)),
).pipe(Command.withDescription("Show each live agent: its state, what has not come home, and its last answer"))

export const json = "{ agents }"
