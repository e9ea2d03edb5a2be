import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { Agents } from "forkleaf/git-layer"
import { agentsLayerWith, indented, roleFlags } from "../../agents/shared.ts"
import { AlreadyReported } from "../../failure.ts"
import { bold, oneLine, printResult } from "../../output.ts"

export const command = Command.make(
  "audit",
  { keepers: roleFlags.keepers },
  Effect.fn(function* (settings) {
    const findings = yield* Agents.use(({ audit }) => audit()).pipe(Effect.provide(agentsLayerWith(settings)))
    yield* printResult({ findings }, () =>
      findings.length === 0
        ? ["No findings."]
        : findings.flatMap(({ agent, message, paths }) => [
            `${bold(oneLine(agent))}: ${oneLine(message)}`,
            ...indented(paths),
          ]),
    )
    if (findings.length > 0) yield* new AlreadyReported()
  }),
).pipe(
  Command.withDescription(
    "Find agents that hold another's dialog, lack a dispatch commit, or have results without a call",
  ),
)

export const json = "{ findings }"
