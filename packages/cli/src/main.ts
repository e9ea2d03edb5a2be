import * as Cause from "effect/Cause"
import * as CliConfig from "effect/cli/CliConfig"
import * as CliError from "effect/cli/CliError"
import * as CliOutput from "effect/cli/CliOutput"
import * as Command from "effect/cli/Command"
import * as Completions from "effect/cli/Completions"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as References from "effect/References"
import manifest from "../../../package.json" with { type: "json" }
import { commandNameIn, keepTextAsText } from "./args.ts"
import { type Failure, UsageError } from "./failure.ts"
import { builtInFlags } from "./globals.ts"
import { isCommand, loadCommands, type CommandGroups } from "./loaders.ts"
import { loggerLayer } from "./logger.ts"
import { jsonLine, note, write } from "./output.ts"

const environment = Layer.mergeAll(
  // The parser's type asks for the platform, but only file flags and prompts use it, and we have none. Loading it would
  // slow every start, so a command that needs a part of it provides that part itself.
  Layer.succeedContext(Context.empty() as Context.Context<Command.Environment>),
  CliConfig.layer({ builtIns: builtInFlags }),
  // Bad usage gets one message, from `report`, and not the whole help on stdout.
  CliOutput.layerPresenter({
    present: (event) => (event._tag === "InvalidInvocation" ? Effect.void : CliOutput.defaultPresenter.present(event)),
  }),
  loggerLayer,
  // Nothing collects spans here.
  Layer.succeed(References.TracerEnabled, false),
)

/** The parser quotes what it did not expect, which may be a connection string that lacks its flag or its quotes. */
const withoutPasswords = (message: string): string =>
  message.replace(/(password\s*=).*/gis, "$1…").replace(/(:\/\/[^\s:/]*:).*@/gs, "$1…@")

const usageErrorOf = ({ errors, commandPath }: CliError.ShowHelp): UsageError => {
  const problems = errors.map((error) => withoutPasswords(error.message).replace(/\s+/g, " "))
  return new UsageError({ message: `${problems.join("; ")} (see "${commandPath.join(" ")} --help")` })
}

const report = Effect.fnUntraced(function* (
  { _tag, message }: Failure,
  commands: CommandGroups,
  args: ReadonlyArray<string>,
) {
  const name = commandNameIn(args)
  // A mistyped flag before the name may hide it.
  const isHook = name === "hook" || (!isCommand(commands, name) && args.includes("hook"))
  // Claude Code takes exit code 2 from a hook as an order to block the agent.
  process.exitCode = _tag === "UsageError" && !isHook ? 2 : 1
  if (_tag === "AlreadyReported") return
  const flags = args.includes("--") ? args.slice(0, args.indexOf("--")) : args
  yield* flags.includes("--json") ? write(jsonLine({ error: { _tag, message } })) : note(`forkleaf: ${message}`)
})

/** Runs one command line. Every failure ends as one message and an exit code. */
export const main = (commands: CommandGroups, args: ReadonlyArray<string>): Effect.Effect<void> =>
  loadCommands(commands, commandNameIn(args)).pipe(
    Effect.flatMap((root) =>
      Command.runWith(root, { version: manifest.version })(keepTextAsText(args, Completions.fromCommand(root))),
    ),
    Effect.catch((error) => {
      if (!(error instanceof CliError.ShowHelp)) return report(error, commands, args)
      return error.errors.length === 0 ? Effect.void : report(usageErrorOf(error), commands, args)
    }),
    Effect.catchDefect((defect) => {
      const message = Cause.prettyErrors(Cause.die(defect))[0]?.message ?? "unknown"
      return report({ _tag: "Defect", message: `unexpected fault, please report it: ${message}` }, commands, args)
    }),
    Effect.provide(environment),
  )
