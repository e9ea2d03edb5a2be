import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { Agents, type Diff } from "forkleaf/git-layer"
import { agentArgument, agentsLayer } from "../../agents/shared.ts"
import { optionalFlag, switchFlag } from "../../flags.ts"
import { oneLine, plural, printable, printResult, warn } from "../../output.ts"

const stat = ({ files, commit }: Diff): ReadonlyArray<string> => [
  ...files.map(({ path, status }) => `${status.padEnd(9)}${oneLine(path)}`),
  `${plural(files.length, "file")} at ${commit}`,
]

/** A terminal must not obey what an agent wrote. A pipe gets the bytes as they are, for `git apply`. */
const patchLines = ({ patch, commit }: Diff): ReadonlyArray<string> => [
  `At ${commit}`,
  "",
  (process.stdout.isTTY ? printable(patch) : patch).replace(/\n$/, ""),
]

export const command = Command.make(
  "diff",
  {
    agent: agentArgument,
    into: optionalFlag("into", "BRANCH", "The branch or agent that would get the work (default: the parent)"),
    stat: switchFlag("stat", "List the files, without the patch"),
  },
  Effect.fn(function* ({ agent, into, stat: onlyFiles }) {
    const diff = yield* Agents.use((agents) => agents.diff(agent, { into }))
    yield* printResult(diff, () => {
      if (diff.files.length === 0) return diff.conflicts.length === 0 ? ["Nothing new to transfer."] : []
      return onlyFiles ? stat(diff) : patchLines(diff)
    })
    if (diff.conflicts.length > 0)
      yield* warn(`conflicts would stop a transfer: ${diff.conflicts.map(oneLine).join(", ")}`)
    if (diff.leftOut.length > 0) yield* warn(`would stay behind: ${diff.leftOut.map(oneLine).join(", ")}`)
  }, Effect.provide(agentsLayer)),
).pipe(Command.withDescription("Show exactly what a transfer would bring, and change nothing"))
