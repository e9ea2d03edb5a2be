import * as CliConfig from "effect/cli/CliConfig"
import * as CliOutput from "effect/cli/CliOutput"
import * as Command from "effect/cli/Command"
import type { HelpDoc } from "effect/cli/HelpDoc"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { allCommands } from "../../packages/cli/src/commands/index.ts"
import { builtInFlags } from "../../packages/cli/src/globals.ts"
import { loadCommands } from "../../packages/cli/src/loaders.ts"

/** What `--help` knows of each command, in its order. `forkleaf` itself is under "", with the global flags as its own. */
export const commandHelp = async (): Promise<Map<string, HelpDoc>> => {
  const root = await Effect.runPromise(loadCommands(allCommands, undefined))
  const helps = new Map<string, HelpDoc>()
  for (const name of ["", ...Object.values(allCommands).flatMap(Object.keys)]) {
    const keep = (help: HelpDoc) => helps.set(name, name ? help : { ...help, flags: help.globalFlags ?? [] })
    await Command.runWith(root, { version: "" })(name ? [name, "--help"] : ["--help"]).pipe(
      Effect.provide([
        CliConfig.layer({ builtIns: builtInFlags }),
        CliOutput.layerPresenter({
          present: (event) => Effect.sync(() => event._tag === "Help" && keep(event.helpDoc)),
        }),
      ]),
      Effect.provideContext(Context.empty() as Context.Context<Command.Environment>),
      Effect.runPromise,
    )
  }
  return helps
}
