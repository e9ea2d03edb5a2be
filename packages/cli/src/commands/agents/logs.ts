import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { followLog, readLog } from "forkleaf/harness"
import { plainOutput } from "../../agents/programOutput.ts"
import { agentArgument, agentsLayer } from "../../agents/shared.ts"
import { switchFlag } from "../../flags.ts"
import { Json } from "../../globals.ts"
import { note, printResult, write } from "../../output.ts"

export const command = Command.make(
  "logs",
  { agent: agentArgument, follow: switchFlag("follow", "Go on printing until the run has ended") },
  Effect.fn(function* ({ agent, follow }) {
    const asJson = yield* Json
    if (follow) yield* Stream.runForEach(followLog(agent), (text) => (asJson ? Effect.void : write(plainOutput(text))))
    const log = yield* readLog(agent)
    if (asJson) return yield* printResult(log, () => [])
    if (!follow) yield* write(plainOutput(log.text))
    if (log.text === "") yield* note("No program has printed anything for this agent on this machine.")
    if (log.exitCode) yield* note(`It ended with exit code ${log.exitCode}.`)
  }, Effect.provide(agentsLayer)),
).pipe(Command.withDescription("Show what an agent's last run printed, also while it runs"))
