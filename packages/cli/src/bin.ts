import * as NodeRuntime from "@effect/platform-node/NodeRuntime"
import * as Runtime from "effect/Runtime"
import { main } from "./main.ts"

NodeRuntime.runMain(main(process.argv.slice(2)), {
  disableErrorReporting: true,
  // Left to end by itself, Node first waits for V8 to optimise code that will never run again.
  teardown: (exit) =>
    Runtime.defaultTeardown(exit, (code) => process.stdout.write("", () => process.exit(process.exitCode ?? code))),
})
