import { StringDecoder } from "node:string_decoder"
import * as Arr from "effect/Array"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { Agents } from "forkleaf/git-layer"
import { type ProgramOptions, type ProgramRan, runProgram } from "forkleaf/harness"
import { birthFlags, readBirthFiles, warnOfUninherited } from "../../agents/birth.ts"
import { plainOutput } from "../../agents/programOutput.ts"
import { agentsLayer, shortCommit } from "../../agents/shared.ts"
import { isTypable, nameFromGoal } from "../../agents/taskName.ts"
import { AlreadyReported, UsageError } from "../../failure.ts"
import { optionalFlag, switchFlag } from "../../flags.ts"
import { note, oneLine, plural, printResult, warn } from "../../output.ts"

const parameters = {
  words: Argument.String("agent-and-command").pipe(
    Argument.withDescription(
      "The agent, unless it is --new. After --, a program and its arguments, or more arguments for the app",
    ),
    Argument.variadic(),
  ),
  goal: optionalFlag("new", "GOAL", "Make an agent with this goal, and run it"),
  name: optionalFlag("name", "NAME", "The new agent's name (default: one made from the goal)"),
  parent: optionalFlag("parent", "AGENT", "Fork the new agent from this one (default: start it from HEAD)"),
  soul: birthFlags.soul,
  pins: birthFlags.pins,
  app: Flag.Literals("with", ["claude", "codex"]).pipe(
    Flag.withDescription("Run this app, allowed to edit the worktree and no more"),
    Flag.optional,
    Flag.map(Option.getOrUndefined),
  ),
  message: optionalFlag("message", "TEXT", "Append this message first"),
  unanswered: switchFlag("unanswered", "Give the program only the new messages, and not the whole context"),
  tty: switchFlag("tty", "Give the program the terminal"),
}

type Parameters = Command.Command.Config.Infer<typeof parameters>

const problemWith = ({ goal, name, parent, soul, pins, app, words }: Parameters): string | undefined => {
  if (goal === undefined) {
    if (words.length === 0) return "Name an agent, or make one with --new GOAL."
    const isForNew = [name, parent, soul, ...pins].some((given) => given !== undefined)
    return isForNew ? "--name, --parent, --soul and --pin go with --new." : undefined
  }
  if (name !== undefined && !isTypable(name)) return "A name starts with a letter or a digit, and is one short line."
  return app === undefined && words.length === 0
    ? "Give --with claude, --with codex, or a program after --."
    : undefined
}

const makeAgent = Effect.fnUntraced(function* (goal: string, { name, parent, soul, pins }: Parameters) {
  const agents = yield* Agents
  const naming =
    name === undefined
      ? { name: nameFromGoal(goal), ifNameTaken: "number" as const }
      : { name, ifNameTaken: "refuse" as const }
  const options = { goal, ...naming, ...(yield* readBirthFiles(soul, pins)) }
  const agent = yield* parent === undefined ? agents.start(options) : agents.fork(parent, options)
  yield* warnOfUninherited(agent)
  return agent.id
})

/** The program has a process group of its own, so Ctrl-C reaches only this process. In a terminal, Ctrl-C is the program's. */
const stopSignal = (tty: boolean): AbortSignal => {
  const controller = new AbortController()
  for (const name of ["SIGTERM", "SIGHUP", ...(tty ? [] : ["SIGINT"])]) process.on(name, () => controller.abort())
  return controller.signal
}

/** A terminal that has closed must not end the run before its work is committed. */
const relayToStderr = (): ProgramOptions["onStderr"] => {
  const decoder = new StringDecoder()
  process.stderr.on("error", () => {})
  return (bytes) => void process.stderr.write(plainOutput(decoder.write(bytes)))
}

const report = Effect.fnUntraced(function* (ran: ProgramRan) {
  const { id, name, answer, failure, commit, paths, leftOut } = ran
  const printed = plainOutput(answer ?? "")
  yield* printResult(ran, () => (printed === "" ? [] : [printed]))
  if (failure !== null && failure.output !== "") yield* note(plainOutput(failure.output))
  if (leftOut.length > 0)
    yield* warn(`not committed, as they belong to this machine: ${leftOut.map(oneLine).join(", ")}`)
  const committed = `Committed ${plural(paths.length, "changed file")} in ${shortCommit(commit)}.`
  if (failure === null) return yield* note(`${name ?? id}: ${committed}`)
  yield* note(`forkleaf: ${name ?? id}: ${failure.why} No answer was recorded. ${committed}`)
  process.exitCode = 1
  return yield* new AlreadyReported()
})

export const command = Command.make(
  "run",
  parameters,
  Effect.fn(
    function* (given) {
      const problem = problemWith(given)
      if (problem !== undefined) return yield* new UsageError({ message: problem })
      const { goal, words, app, message, unanswered, tty } = given
      const signal = stopSignal(tty)
      const [agent = "", ...args] = goal === undefined ? words : [yield* makeAgent(goal, given), ...words]
      const worker = app === undefined ? { command: Arr.isArrayNonEmpty(args) ? args : undefined } : { app, args }
      const run = runProgram(agent, { ...worker, message, unanswered, tty, signal, onStderr: relayToStderr() })
      // A new agent whose program never began is taken back.
      const undo = Effect.ignore(Agents.use(({ remove }) => remove(agent, { undo: true })))
      const hasNotBegun = (error: Effect.Error<typeof run>) =>
        error._tag === "ProgramNotStarted" || (error._tag === "InvalidRequest" && error.reason._tag === "InvalidInput")
      yield* report(
        yield* Effect.tapError(run, (error) => (goal !== undefined && hasNotBegun(error) ? undo : Effect.void)),
      )
      // Ctrl-C in a terminal was for the program, and says nothing of how the run ended.
      process.exitCode = 0
    },
    Effect.provide(agentsLayer),
    // A signal stops the program. This process goes on until it has committed the work and said so.
    Effect.uninterruptible,
  ),
).pipe(Command.withDescription("Run a coding agent or any program as an agent's worker, and commit its work"))
