import type { AiError } from "effect/ai/AiError"
import type { LanguageModel } from "effect/ai/LanguageModel"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import type * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import type * as Stream from "effect/Stream"
import {
  type CallNotFound,
  CurrentAgent,
  DelegationToolkit,
  type Harness,
  type RunEvent,
  type RunStopped,
} from "forkleaf/harness"
import { expectTypeOf } from "vitest"

declare const harness: Harness["Service"]

class Offline extends Schema.TaggedError<Offline>()("Offline", {}) {}

const toolkit = Toolkit.make(Tool.make("fetch", { failure: Offline, dependencies: [CurrentAgent] }))

type OfAgents =
  | "AgentNotFound"
  | "AmbiguousName"
  | "GitError"
  | "InvalidRequest"
  | "MalformedEntry"
  | "RepositoryFileError"
  | "UncommittedChanges"

// A tool's own failure joins the run's. What is told to the model does not, and the run provides CurrentAgent.
const run = harness.run("a", { toolkit: Toolkit.merge(toolkit, DelegationToolkit) })
expectTypeOf<Effect.Error<typeof run>["_tag"]>().toEqualTypeOf<
  OfAgents | "RunStopped" | "AiError" | "Offline" | "SinkError"
>()

const alone = harness.run("a", { toolkit })
const stream = harness.stream("a", { toolkit, retry: Schedule.recurs(2), budget: { tokens: 1 }, compactAt: 1 })
expectTypeOf(stream).toEqualTypeOf<
  Stream.Stream<RunEvent, Effect.Error<typeof alone>, LanguageModel | Tool.Handler<"fetch">>
>()
expectTypeOf<RunEvent["agent"]>().toBeString()
expectTypeOf<Extract<RunEvent, { _tag: "Retry" }>["error"]>().toEqualTypeOf<AiError>()

expectTypeOf<RunStopped["reason"]["_tag"]>().toEqualTypeOf<
  "TooManySteps" | "OverBudget" | "CallsLeftToYou" | "OutputUnfinished"
>()

// Answering a call needs no model and no tools.
const approved = harness.approve("a", "call")
expectTypeOf<Effect.Error<typeof approved>["_tag"]>().toEqualTypeOf<OfAgents | CallNotFound["_tag"]>()
expectTypeOf<Effect.Services<typeof approved>>().toBeNever()
expectTypeOf(harness.deny("a", "call", "why")).toEqualTypeOf(approved)

const text = harness.delegate("a", { goal: "g", toolkit })
expectTypeOf<Effect.Success<typeof text>["answer"]>().toBeString()
const decoded = harness.delegate("a", { goal: "g", answer: Schema.Struct({ at: Schema.Date }) })
expectTypeOf<Effect.Success<typeof decoded>["answer"]>().toEqualTypeOf<{ readonly at: Date }>()

// @ts-expect-error -- a budget says what it counts
harness.run("a", { budget: 1000 })
