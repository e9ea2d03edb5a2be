import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { Agents, type Diff } from "forkleaf/git-layer"
import { agentArgument, agentsLayer } from "../../agents/shared.ts"
import { optionalFlag, switchFlag } from "../../flags.ts"
import { Json } from "../../globals.ts"
import { oneLine, plural, printable, printResult, warn } from "../../output.ts"
import { isTerminal, write } from "../../stdout.ts"

const stat = ({ files, commit }: Diff): ReadonlyArray<string> => [
  ...files.map(({ path, status, from }) => `${status.padEnd(9)}${from ? `${oneLine(from)} -> ` : ""}${oneLine(path)}`),
  `${plural(files.length, "file")} at ${commit}`,
]

/** A terminal must not obey what an agent wrote. A pipe gets the bytes as they are, for `git apply`. */
const printPatch = ({ patch, rawPatch, commit }: Diff): Effect.Effect<void> => {
  const bytes = Buffer.from(rawPatch ?? patch)
  return Effect.andThen(write(`At ${commit}\n\n`), write(isTerminal() ? printable(bytes.toString()) : bytes))
}

const warnOf = (what: string, paths: ReadonlyArray<string>): Effect.Effect<void> =>
  paths.length === 0 ? Effect.void : warn(`${what}: ${paths.map(oneLine).join(", ")}`)

export const command = Command.make(
  "diff",
  {
    agent: agentArgument,
    into: optionalFlag(
      "into",
      "BRANCH",
      "The branch or agent that would get the work (default: the parent, or the branch that a root started from)",
    ),
    at: optionalFlag("at", "COMMIT", "The work as it was at this commit"),
    onlyNew: switchFlag("only-new", "Leave out work that the target received and someone took out"),
    stat: switchFlag("stat", "List the files, without the patch"),
  },
  Effect.fn(function* ({ agent, stat: onlyFiles, ...options }) {
    const diff = yield* Agents.use((agents) => agents.diff(agent, options))
    const isEmpty = diff.files.length === 0
    const nothing = diff.conflicts.length === 0 ? ["Nothing new to transfer."] : []
    if (!isEmpty && !onlyFiles && !(yield* Json)) yield* printPatch(diff)
    else yield* printResult({ ...diff, rawPatch: undefined }, () => (isEmpty ? nothing : stat(diff)))
    yield* warnOf("conflicts would stop a transfer", diff.conflicts)
    yield* warnOf("this brings back work that was taken out, so a transfer needs --again or --only-new", diff.takenOut)
    yield* warnOf("would stay behind", diff.leftOut)
  }, Effect.provide(agentsLayer)),
).pipe(Command.withDescription("Show exactly what a transfer would bring, and change nothing"))

export const json = "{ commit, into, files, patch, conflicts, unresolved, needsCommits, takenOut, leftOut }"
