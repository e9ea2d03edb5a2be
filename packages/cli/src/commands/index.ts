import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import type { Failure } from "../failure.ts"
import { globalFlags } from "../globals.ts"
import type { Loaders } from "../loaders.ts"
import { agentCommands } from "./agents/index.ts"
import { integrationCommands } from "./integrations/index.ts"
import { memoryCommands } from "./memory/index.ts"
import { transcriptCommands } from "./transcripts/index.ts"

const loaders: Loaders = { ...transcriptCommands, ...memoryCommands, ...integrationCommands, ...agentCommands }

export const isCommand = (name: string | undefined): boolean => Object.hasOwn(loaders, name ?? "")

type Root = Command.Command<"forkleaf", object, object, Failure>

/** `forkleaf` with just the named command, or with all of them when there is none of that name. */
export const loadCommands = (name: string | undefined): Effect.Effect<Root> =>
  Effect.promise(async () => {
    const all = Object.entries(loaders)
    const wanted = isCommand(name) ? all.filter(([key]) => key === name) : all
    const modules = await Promise.all(wanted.map(([, load]) => load()))
    return Command.make("forkleaf").pipe(
      Command.withDescription("Clean forks and lasting memory for AI agents"),
      Command.withSubcommands(modules.map((module) => module.command)),
      Command.withGlobalFlags(globalFlags),
    )
  })
