import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Archivist } from "forkleaf/archivist"
import { AgentNotFound, Agents, type Removed } from "forkleaf/git-layer"
import { Harness } from "forkleaf/harness"
import { agentArgument, agentsLayer, indented } from "../../agents/shared.ts"
import { switchFlag } from "../../flags.ts"
import { oneLine, plural, printResult } from "../../output.ts"
import { memoryLayer } from "../../store.ts"

const SHOWN = 10

const sizeOf = (bytes: number): string => {
  if (bytes < 1000) return plural(bytes, "byte")
  return bytes < 1e6 ? `${Math.round(bytes / 1000)} kB` : `${(bytes / 1e6).toFixed(1)} MB`
}

const describeRescued = ({ folder, paths, bytes }: NonNullable<Removed["rescued"]>): ReadonlyArray<string> => [
  `Rescued ${plural(paths.length, "file")} that no commit has (${sizeOf(bytes)}) to ${oneLine(folder)}:`,
  ...indented(paths.slice(0, SHOWN)),
  ...(paths.length > SHOWN ? [`  and ${paths.length - SHOWN} more`] : []),
]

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
        ...[...(outcome.rescuedBelow ?? []), outcome.rescued ?? []].flat().flatMap(describeRescued),
      ])
    },
    Effect.provide(Harness.layer.pipe(Layer.provide(Archivist.layer), Layer.provide(memoryLayer))),
    Effect.provide(agentsLayer),
  ),
).pipe(Command.withDescription("Archive an agent's conversation, then delete its worktree and branch"))

export const json = "{ id, commit, ref, descendants, rescued }, and the outcome of archiving it"
