import type * as Command from "effect/cli/Command"
import type { Failure } from "./failure.ts"
import type { Globals } from "./globals.ts"

// oxlint-disable-next-line typescript/no-explicit-any -- a command's name is invariant, and each has its own
type Subcommand = Command.Command<any, never, unknown, Failure, Globals>

/** Commands by name. Each is loaded only when it is asked for, which keeps start-up short. */
export type Loaders = Readonly<Record<string, () => Promise<{ readonly command: Subcommand }>>>
