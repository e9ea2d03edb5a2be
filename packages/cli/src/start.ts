import * as NodeRuntime from "@effect/platform-node/NodeRuntime"
import * as Runtime from "effect/Runtime"
import type { CommandGroups } from "./loaders.ts"
import { main } from "./main.ts"
import { exitWhenWritten } from "./stdout.ts"

/** Runs this process's command line, with these commands to choose from. */
export const start = (commands: CommandGroups): void =>
  NodeRuntime.runMain(main(commands, process.argv.slice(2)), {
    disableErrorReporting: true,
    // Left to end by itself, Node first waits for V8 to optimise code that will never run again.
    teardown: (exit) => Runtime.defaultTeardown(exit, exitWhenWritten),
  })
