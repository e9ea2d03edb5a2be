import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { Agents } from "forkleaf/git-layer"
import { agentArgument, agentsLayer } from "../../agents/shared.ts"
import { oneLine, plural, printResult, warn } from "../../output.ts"
import { stdinText } from "../../stdin.ts"

export const command = Command.make(
  "compact",
  {
    agent: agentArgument,
    keep: Flag.Int("keep").pipe(
      Flag.withMetavar("N"),
      Flag.withDescription("How many of the newest entries stay (default: 0)"),
      Flag.withDefault(0),
    ),
  },
  Effect.fn(function* ({ agent, keep }) {
    const summary = yield* stdinText
    const compacted = yield* Agents.use((agents) => agents.compact(agent, { summary, keep }))
    const { path, removed, leftOut } = compacted
    yield* printResult(compacted, () => [`Put ${path} in the place of ${plural(removed.length, "entry", "entries")}.`])
    if (leftOut.length > 0) yield* warn(`kept, so that each call keeps its result: ${leftOut.map(oneLine).join(", ")}`)
  }, Effect.provide(agentsLayer)),
).pipe(Command.withDescription("Put the summary on standard input in the place of an agent's old entries"))

export const json = "{ commit, path, removed, leftOut }"
