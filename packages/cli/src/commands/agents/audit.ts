import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { Agents } from "forkleaf/git-layer"
import { agentsLayer, indented } from "../../agents/shared.ts"
import { AlreadyReported } from "../../failure.ts"
import { bold, oneLine, printResult } from "../../output.ts"

export const command = Command.make(
  "audit",
  {},
  Effect.fn(function* () {
    const findings = yield* Agents.use(({ audit }) => audit())
    yield* printResult({ findings }, () =>
      findings.length === 0
        ? ["No findings."]
        : findings.flatMap(({ agent, message, paths }) => [
            `${bold(oneLine(agent))}: ${oneLine(message)}`,
            ...indented(paths),
          ]),
    )
    if (findings.length > 0) yield* new AlreadyReported()
  }, Effect.provide(agentsLayer)),
).pipe(
  Command.withDescription(
    "Find agents that hold another's dialog, lack a dispatch commit, or have results without a call",
  ),
)
