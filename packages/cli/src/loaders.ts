import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import type { Failure } from "./failure.ts"
import { globalFlags, type Globals } from "./globals.ts"

// oxlint-disable-next-line typescript/no-explicit-any -- a command's name is invariant, and each has its own
type Subcommand = Command.Command<any, never, unknown, Failure, Globals>

/** What a command's file exports. */
interface CommandModule {
  readonly command: Subcommand
  /** What it prints under `--json`, for its help. */
  readonly json?: string
}

/** Commands by name, under the titles of `--help`. Each is loaded only when it is asked for, which keeps start-up short. */
export type CommandGroups = Readonly<Record<string, Readonly<Record<string, () => Promise<CommandModule>>>>>

export const isCommand = (groups: CommandGroups, name: string | undefined): boolean =>
  Object.values(groups).some((group) => Object.hasOwn(group, name ?? ""))

const withJsonHelp = ({ command, json }: CommandModule): Subcommand => {
  if (json === undefined) return command
  const { description = "", shortDescription = description } = command
  return command.pipe(
    Command.withShortDescription(shortDescription),
    Command.withDescription(`${description}\n  With --json: ${json}`),
  )
}

type Root = Command.Command<"forkleaf", object, object, Failure>

/** `forkleaf` with just the named command, or with all of them when there is none of that name. */
export const loadCommands = (groups: CommandGroups, name: string | undefined): Effect.Effect<Root> =>
  Effect.promise(async () => {
    const wantsAll = !isCommand(groups, name)
    const subcommands = []
    for (const [group, loaders] of Object.entries(groups)) {
      const wanted = Object.entries(loaders).filter(([key]) => wantsAll || key === name)
      const modules = await Promise.all(wanted.map(([, load]) => load()))
      subcommands.push({ group, commands: modules.map(withJsonHelp) })
    }
    return Command.make("forkleaf").pipe(
      Command.withDescription("Clean forks and lasting memory for AI agents"),
      Command.withSubcommands(subcommands),
      Command.withGlobalFlags(globalFlags),
    )
  })
