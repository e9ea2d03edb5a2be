import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { Agents } from "forkleaf/git-layer"
import { agentArgument, agentsLayer, indented, shortCommit } from "../../agents/shared.ts"
import { optionalFlag, switchFlag, textFlag } from "../../flags.ts"
import { oneLine, plural, printResult, warn } from "../../output.ts"

export const command = Command.make(
  "transfer",
  {
    agent: agentArgument,
    into: optionalFlag("into", "BRANCH", "The branch or agent that gets the work (default: the parent)"),
    at: optionalFlag("at", "COMMIT", "Bring the work as it was at this commit, which diff printed"),
    message: optionalFlag("message", "TEXT", "The commit's message"),
    createBranch: switchFlag("create-branch", "Make the branch that --into names, for a pull request"),
    verify: switchFlag("verify", "Commit through the repository's own hooks and signing"),
    again: switchFlag("again", "Bring back work that the target received and someone took out"),
    onlyNew: switchFlag("only-new", "Leave that work out, now and from now on"),
    settled: textFlag("settled", "PATH", "A conflict with no markers that is right as update left it; repeatable").pipe(
      Flag.atLeast(0),
    ),
  },
  Effect.fn(function* ({ agent, ...options }) {
    const transferred = yield* Agents.use((agents) => agents.transfer(agent, options))
    const { commit, paths, leftOut, skipped } = transferred
    yield* printResult(transferred, () =>
      commit === null
        ? ["Nothing new to transfer."]
        : [`Transferred ${plural(paths.length, "file")} in ${shortCommit(commit)}:`, ...indented(paths)],
    )
    if (leftOut.length > 0) yield* warn(`stayed behind: ${leftOut.map(oneLine).join(", ")}`)
    if (skipped.length > 0)
      yield* warn(`this repository's checks were skipped: ${skipped.join(", ")}. Use --verify to run them.`)
  }, Effect.provide(agentsLayer)),
).pipe(Command.withDescription("Bring an agent's work, without its dialog, to its parent or another branch"))

export const json = "{ commit, paths, leftOut, skipped }"
