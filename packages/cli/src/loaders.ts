import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import type { Failure } from "./failure.ts"
import { globalFlags, type Globals } from "./globals.ts"

// oxlint-disable-next-line typescript/no-explicit-any -- a command's name is invariant, and each has its own
type Subcommand = Command.Command<any, never, unknown, Failure, Globals>

/** Commands by name. Each is loaded only when it is asked for, which keeps start-up short. */
export type Loaders = Readonly<Record<string, () => Promise<{ readonly command: Subcommand }>>>

export const isCommand = (loaders: Loaders, name: string | undefined): boolean => Object.hasOwn(loaders, name ?? "")

type Root = Command.Command<"forkleaf", object, object, Failure>

/** `forkleaf` with just the named command, or with all of them when there is none of that name. */
export const loadCommands = (loaders: Loaders, name: string | undefined): Effect.Effect<Root> =>
  Effect.promise(async () => {
    const all = Object.entries(loaders)
    const wanted = isCommand(loaders, name) ? all.filter(([key]) => key === name) : all
    const modules = await Promise.all(wanted.map(([, load]) => load()))
    return Command.make("forkleaf").pipe(
      Command.withDescription("Clean forks and lasting memory for AI agents"),
      Command.withSubcommands(modules.map((module) => module.command)),
      Command.withGlobalFlags(globalFlags),
    )
  })
