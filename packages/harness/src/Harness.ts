import type { LanguageModel } from "effect/ai/LanguageModel"
import type * as Tool from "effect/ai/Tool"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import { Archivist, type SinkError } from "forkleaf/archivist"
import { Agents } from "forkleaf/git-layer"
import { approve, type CallNotFound, deny } from "./approvals.ts"
import { delegate, type Delegated, type DelegateOptions } from "./delegate.ts"
import type { ErrorOf } from "./ErrorOf.ts"
import { retire, type Retired, type RetireOptions } from "./retire.ts"
import { Listeners } from "./run/family.ts"
import { type LoopError, type Ran, runAgent } from "./run/loop.ts"
import { type RunOptions, settingsOf } from "./run/options.ts"
import type { ToolError, ToolServices } from "./run/tools.ts"
import type { RunEvent } from "./RunEvent.ts"

type Tools = Record<string, Tool.Any>

type RunError<T extends Tools> = LoopError | ToolError<T>

type RunServices<T extends Tools> = LanguageModel | Tool.HandlersFor<T> | ToolServices<T>

/** Runs agents and delegates to them: the place where forks and memory meet. */
export class Harness extends Context.Service<
  Harness,
  {
    /** Calls the model and runs its tools, recording each, until it answers. After a crash it goes on from the record. */
    readonly run: <T extends Tools = {}>(
      agent: string,
      options?: RunOptions<T>,
    ) => Effect.Effect<Ran, RunError<T>, RunServices<T>>
    /** The same run, as what happens to the agent and its sub-agents. It waits for a slow consumer, and stops with it. */
    readonly stream: <T extends Tools = {}>(
      agent: string,
      options?: RunOptions<T>,
    ) => Stream.Stream<RunEvent, RunError<T>, RunServices<T>>
    /** Forks a clean child and runs it. Nothing of the parent's changes. */
    readonly delegate: <T extends Tools = {}, A = string>(
      parent: string,
      options: DelegateOptions<T, A>,
    ) => Effect.Effect<Delegated<A>, RunError<T> | ErrorOf<"fork" | "diff">, RunServices<T>>
    /** Lets the next run make a call that needs approval. `agent` and `callId` are those in the `RunStopped`. */
    readonly approve: (agent: string, callId: string) => Effect.Effect<void, CallNotFound | ErrorOf<"append">>
    /** Answers such a call with an error, which tells the model `why`. */
    readonly deny: (
      agent: string,
      callId: string,
      why?: string,
    ) => Effect.Effect<void, CallNotFound | ErrorOf<"append">>
    /** Archives the agent's conversation, then removes it. For one that is retired already, it only archives. */
    readonly retire: (
      agent: string,
      options?: RetireOptions,
    ) => Effect.Effect<Retired, SinkError | ErrorOf<"conversation" | "remove">>
  }
>()("forkleaf/harness/Harness") {
  /** Only `run`, `stream` and `delegate` need a `LanguageModel`, and they ask for it when they are called. */
  static readonly layer: Layer.Layer<Harness, never, Agents | Archivist> = Layer.effect(
    Harness,
    Effect.gen(function* () {
      const services = Context.make(Agents, yield* Agents).pipe(Context.add(Archivist, yield* Archivist))
      const provided = Effect.provideContext(services)
      return Harness.of({
        run: (agent, options) => provided(run(agent, options)),
        stream: (agent, options) => eventsOf(provided(run(agent, options))),
        delegate: (parent, options) => provided(delegate(parent, options)),
        approve: (agent, callId) => provided(approve(agent, callId)),
        deny: (agent, callId, why) => provided(deny(agent, callId, why)),
        retire: (agent, options) => provided(retire(agent, options)),
      })
    }),
  )
}

const run = <T extends Tools>(agent: string, options: RunOptions<T> | undefined) =>
  Effect.flatMap(settingsOf("run", options), (settings) => runAgent(agent, settings))

/** How many events a run may be ahead of its consumer. */
const EVENTS_AHEAD = 16

const eventsOf = <E, R>(running: Effect.Effect<Ran, E, R>): Stream.Stream<RunEvent, E, R> =>
  Stream.callback<RunEvent, E, R>(
    (queue) =>
      running.pipe(
        Effect.updateService(Listeners, (others) => [...others, (event: RunEvent) => Queue.offer(queue, event)]),
        Queue.into(queue),
      ),
    { bufferSize: EVENTS_AHEAD, strategy: "suspend" },
  )
