import type { AiError } from "effect/ai/AiError"
import type { LanguageModel } from "effect/ai/LanguageModel"
import type * as Tool from "effect/ai/Tool"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { flow } from "effect/Function"
import * as Layer from "effect/Layer"
import { Archivist, type SinkError } from "forkleaf/archivist"
import { Agents, type Diff, type ForkOptions } from "forkleaf/git-layer"
import type { CurrentAgent } from "./CurrentAgent.ts"
import type { DelegationError } from "./DelegationError.ts"
import type { ErrorOf } from "./internal/input.ts"
import { retire, type Retired, type RetireOptions } from "./internal/retire.ts"
import { type Ran, run, type RunOptions, type RunStopped, settingsOf } from "./internal/run.ts"

/** A child's goal and birth, and how it is run. With a `key`, a task is delegated once, however often it is asked for. */
export interface DelegateOptions<T extends Record<string, Tool.Any> = {}>
  extends Omit<ForkOptions, "once" | "worktree">, RunOptions<T> {}

/** A child that has answered. Its work is still its own: review `diff`, then transfer it or retire the child. */
export interface Delegated {
  readonly id: string
  readonly answer: string
  readonly diff: Diff
  /** Whether its `key` had been delegated before, and that child is retired. Its `diff` is then empty. */
  readonly retired: boolean
}

type RunError<T extends Record<string, Tool.Any>> =
  | RunStopped
  | AiError
  | Exclude<Tool.HandlerError<T[keyof T]>, DelegationError>
  | ErrorOf<"append" | "checkout">

type RunServices<T extends Record<string, Tool.Any>> =
  | LanguageModel
  | Tool.HandlersFor<T>
  | Exclude<Tool.HandlerServices<T[keyof T]> | Tool.ParametersEncodingServices<T[keyof T]>, CurrentAgent>

const delegate = Effect.fn("Harness.delegate")(function* (parent: string, options: DelegateOptions) {
  const agents = yield* Agents
  // Checked first, so that a bad option leaves no child behind.
  const settings = yield* settingsOf(options)
  const { id } = yield* agents.fork(parent, { ...options, once: true })
  const { retired, commit } = yield* agents.get(id)
  if (retired) {
    const answer = (yield* agents.history(id)).findLast(({ role }) => role === "assistant")?.content ?? ""
    return { id, answer, diff: { commit, files: [], patch: "", conflicts: [], leftOut: [] }, retired }
  }
  const { answer } = yield* run(id, settings)
  return { id, answer, diff: yield* agents.diff(id), retired }
})

/** Runs agents and delegates to them: the place where forks and memory meet. */
export class Harness extends Context.Service<
  Harness,
  {
    /** Calls the model and runs its tools, recording each, until it answers. After a crash it goes on from the branch. */
    readonly run: <T extends Record<string, Tool.Any> = {}>(
      agent: string,
      options?: RunOptions<T>,
    ) => Effect.Effect<Ran, RunError<T>, RunServices<T>>
    /** Forks a clean child and runs it. Nothing of the parent's changes. */
    readonly delegate: <T extends Record<string, Tool.Any> = {}>(
      parent: string,
      options: DelegateOptions<T>,
    ) => Effect.Effect<Delegated, RunError<T> | ErrorOf<"fork" | "diff">, RunServices<T>>
    /** Archives the agent's conversation, then removes it. For one that is retired already, it only archives. */
    readonly retire: (
      agent: string,
      options?: RetireOptions,
    ) => Effect.Effect<Retired, SinkError | ErrorOf<"conversation" | "remove">>
  }
>()("forkleaf/harness/Harness") {
  /** Only `run` and `delegate` need a `LanguageModel`, and they ask for it when they are called. */
  static readonly layer: Layer.Layer<Harness, never, Agents | Archivist> = Layer.effect(
    Harness,
    Effect.gen(function* () {
      const services = Context.make(Agents, yield* Agents).pipe(Context.add(Archivist, yield* Archivist))
      const provided = Effect.provideContext(services)
      type Service = Harness["Service"]
      return Harness.of({
        // The loop is written once for all toolkits. What one toolkit can fail with and needs is known only to the types.
        run: flow(run, provided) as Service["run"],
        delegate: flow(delegate, provided) as Service["delegate"],
        retire: flow(retire, provided),
      })
    }),
  )
}
