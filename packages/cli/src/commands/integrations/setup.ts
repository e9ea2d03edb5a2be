import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { keepingFlags } from "../../archiving/flags.ts"
import { UsageError } from "../../failure.ts"
import { switchFlag } from "../../flags.ts"

const parameters = {
  names: Argument.String("app").pipe(
    Argument.withDescription(
      "claude-code, codex, gemini-cli, qwen-code, copilot-cli or opencode (default: all that are found)",
    ),
    Argument.variadic(),
  ),
  dryRun: switchFlag("dry-run", "Say what would change, and change nothing"),
  check: switchFlag("check", "Say whether each app is connected, when its last session was, and how many wait"),
  undo: switchFlag("undo", "Take out what setup added; the memory stays"),
  noFootprint: keepingFlags.noFootprint,
}

export const command = Command.make(
  "setup",
  parameters,
  Effect.fnUntraced(function* ({ check, undo, ...options }) {
    if (check && undo) return yield* new UsageError({ message: "Give --check or --undo, not both." })
    // Loaded here, since help and completions load every command.
    const setup = yield* Effect.promise(() => import("../../setup/index.ts"))
    if (check) return yield* setup.check(options.names)
    return yield* undo ? setup.disconnect(options) : setup.connect(options)
  }),
).pipe(Command.withDescription("Connect your coding agents to the memory, and archive their sessions"))

export const json =
  "{ apps: [{ app, changed, files }] } beside what archive prints, or with --check { apps: [{ app, connected, missing, lastSession, waiting }] }"
