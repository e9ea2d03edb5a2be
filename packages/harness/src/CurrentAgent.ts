import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { DelegationError } from "./DelegationError.ts"

/** What `Harness` tells a tool's handler about the call that it serves. Name it in the tool's `dependencies`. */
export class CurrentAgent extends Context.Service<
  CurrentAgent,
  {
    /** The id of the agent whose model made the call. */
    readonly id: string
    /** Its folder. What the tool writes there is committed with the result. */
    readonly worktree: string
    /** The same each time that this call is tried, so that a tool can tell a retry after a crash. */
    readonly callKey: string
    /**
     * Runs another agent with this run's model and options, and gives its answer. It fails if that agent runs out of
     * steps or of output. Whatever else stops that agent stops this run too, and leaves this call open.
     */
    readonly run: (agent: string) => Effect.Effect<string, DelegationError>
  }
>()("forkleaf/harness/CurrentAgent") {}
