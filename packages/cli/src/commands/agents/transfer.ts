import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { Agents, type TransferOptions, type Transferred } from "forkleaf/git-layer"
import { agentArgument, agentsLayer, indented, shortCommit } from "../../agents/shared.ts"
import { AlreadyReported } from "../../failure.ts"
import { optionalFlag, switchFlag, textFlag } from "../../flags.ts"
import { note, oneLine, plural, printResult, warn } from "../../output.ts"

const describe = ({ commit, paths }: Transferred): ReadonlyArray<string> =>
  commit === null
    ? ["Nothing new to transfer."]
    : [`Transferred ${plural(paths.length, "file")} in ${shortCommit(commit)}:`, ...indented(paths)]

const warnOfRest = Effect.fnUntraced(function* ({ leftOut, skipped }: Transferred) {
  if (leftOut.length > 0) yield* warn(`stayed behind: ${leftOut.map(oneLine).join(", ")}`)
  if (skipped.length > 0)
    yield* warn(`this repository's checks were skipped: ${skipped.join(", ")}. Use --verify to run them.`)
})

const transferAndRetire = Effect.fnUntraced(function* (agent: string, options: TransferOptions) {
  const agents = yield* Agents
  const { id, name } = yield* agents.get(agent)
  // The half-done work of a run must not land.
  const transferred = yield* agents.exclusively(id, agents.transfer(id, options), { wait: false })
  const { describeRetired, retireAgent } = yield* Effect.promise(() => import("../../agents/retiring.ts"))
  const outcome = yield* Effect.result(retireAgent(id))
  if (Result.isSuccess(outcome)) {
    const retired = outcome.success
    yield* printResult({ ...transferred, retired }, () => [...describe(transferred), ...describeRetired(retired, name)])
    return yield* warnOfRest(transferred)
  }
  // The work has landed all the same, so that is said too.
  const { _tag, message } = outcome.failure
  yield* printResult({ ...transferred, retired: null, error: { _tag, message } }, () => describe(transferred))
  yield* warnOfRest(transferred)
  yield* note(`forkleaf: it was not retired. ${message}`)
  return yield* new AlreadyReported()
})

export const command = Command.make(
  "transfer",
  {
    agent: agentArgument,
    into: optionalFlag(
      "into",
      "BRANCH",
      "The branch or agent that gets the work (default: the parent, or the branch that a root started from)",
    ),
    at: optionalFlag("at", "COMMIT", "Bring the work as it was at this commit, which diff printed"),
    message: optionalFlag("message", "TEXT", "The commit's message"),
    createBranch: switchFlag("create-branch", "Make the branch that --into names, for a pull request"),
    retire: switchFlag("retire", "Retire the agent once its work has landed"),
    verify: switchFlag("verify", "Commit through the repository's own hooks and signing"),
    again: switchFlag("again", "Bring back work that the target received and someone took out"),
    onlyNew: switchFlag("only-new", "Leave that work out, now and from now on"),
    settled: textFlag("settled", "PATH", "A conflict with no markers that is right as update left it; repeatable").pipe(
      Flag.atLeast(0),
    ),
  },
  Effect.fn(function* ({ agent, retire, ...options }) {
    if (retire) return yield* transferAndRetire(agent, options)
    const transferred = yield* Agents.use((agents) => agents.transfer(agent, options))
    yield* printResult(transferred, () => describe(transferred))
    yield* warnOfRest(transferred)
  }, Effect.provide(agentsLayer)),
).pipe(Command.withDescription("Bring an agent's work, without its dialog, to its parent or another branch"))

export const json = "{ commit, paths, leftOut, skipped }"
