import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { runProgram } from "forkleaf/harness"
import { agentArgument, agentsLayer, shortCommit } from "../../agents/shared.ts"
import { AlreadyReported, UsageError } from "../../failure.ts"
import { note, plural, printable, printResult } from "../../output.ts"

/** The program has a process group of its own, so Ctrl-C and a closed terminal reach only this process. */
const stopSignal = (): AbortSignal => {
  const controller = new AbortController()
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => controller.abort())
  return controller.signal
}

export const command = Command.make(
  "run",
  {
    agent: agentArgument,
    words: Argument.String("command").pipe(
      Argument.withDescription("After --, the program and its arguments"),
      Argument.variadic(),
    ),
  },
  Effect.fn(
    function* ({ agent, words: [program, ...args] }) {
      if (program === undefined)
        return yield* new UsageError({ message: "Give a program after --, as in: run AGENT -- claude -p" })
      const signal = stopSignal()
      const ran = yield* runProgram(agent, { command: [program, ...args], signal })
      const { exitCode, answer, commit, paths } = ran
      yield* printResult(ran, () => (answer === null || answer === "" ? [] : [printable(answer)]))
      const work = `${plural(paths.length, "changed file")} in ${shortCommit(commit)}`
      if (answer !== null) return yield* note(`Committed ${work}.`)
      const ending = signal.aborted ? "was stopped" : `failed with exit code ${exitCode}`
      yield* note(`forkleaf: the program ${ending}, so no answer was recorded. Committed ${work}.`)
      process.exitCode = 1
      return yield* new AlreadyReported()
    },
    Effect.provide(agentsLayer),
    // A signal stops the program. This process goes on until it has committed the work and said so.
    Effect.uninterruptible,
  ),
).pipe(
  Command.withDescription("Run a program as an agent's worker: commit its work, and record its output as the answer"),
)

export const json = "{ exitCode, answer, commit, paths }"
