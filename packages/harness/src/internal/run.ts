// The loop of an agent: call the model, record what it said, run its tools, record their results. Each turn of the
// loop starts from the record, and keeps nothing in memory, so a runner that was killed is simply run again.
import * as LanguageModel from "effect/ai/LanguageModel"
import type { FinishReason } from "effect/ai/Response"
import type * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { type AgentContext, contextToPrompt, entryFromResponse, type ToolUseBlock } from "forkleaf/core"
import { Agents } from "forkleaf/git-layer"
import { decodeInput } from "./input.ts"
import { answerCalls, isLeftToCaller, type Tools } from "./tools.ts"
import { answerOf, openCallsOf, ownEntries } from "./transcript.ts"

/** The tools and the limit of one run. */
export interface RunOptions<T extends Record<string, Tool.Any> = {}> {
  readonly toolkit?: Toolkit.Toolkit<T> | Toolkit.WithHandler<T> | undefined
  /** How many times this run may call the model. The default is 50. */
  readonly maxSteps?: number | undefined
  /** How many calls of one step run at once. The default is all of them. */
  readonly concurrency?: number | "unbounded" | undefined
}

/** An agent's answer. */
export interface Ran {
  readonly answer: string
  /** How many times this run called the model: none, if the agent had answered already. */
  readonly steps: number
}

/** The agent has not answered yet. Everything so far is recorded, and another run goes on from there. */
export class RunStopped extends Data.TaggedError("RunStopped")<{
  readonly agent: string
  readonly reason:
    | { readonly _tag: "TooManySteps"; readonly limit: number }
    /** Their tools need approval, or are executed by the client. Append their results. */
    | { readonly _tag: "CallsLeftToYou"; readonly calls: ReadonlyArray<ToolUseBlock> }
    /** The model's output was cut off or filtered. It is no answer and its calls may be broken, so it is not recorded. */
    | { readonly _tag: "OutputUnfinished"; readonly finishReason: FinishReason; readonly text: string }
}> {
  override get message(): string {
    const { agent, reason } = this
    switch (reason._tag) {
      case "TooManySteps":
        return `${agent} has not answered after ${reason.limit} steps. Run it again to go on.`
      case "CallsLeftToYou": {
        const names = reason.calls.map(({ name }) => name).join(", ")
        return `${agent} has called ${names}, which a run does not execute by itself. Append the results, and run it again.`
      }
      case "OutputUnfinished":
        return `The model did not finish its output for ${agent} (${reason.finishReason}). Check its limits, and run it again.`
    }
  }
}

const DEFAULT_MAX_STEPS = 50

const NO_TOOLS = Toolkit.empty as Effect.Effect<unknown> as Effect.Effect<Tools>

/** A compaction may have taken the answer out of the context, along with everything else. */
const compactedAnswerOf = Effect.fnUntraced(function* (id: string, context: AgentContext) {
  if (context.summaries.length === 0 || ownEntries(context).length > 0) return undefined
  const last = (yield* Agents.use((agents) => agents.history(id))).at(-1)
  return last?.role === "assistant" && last.toolCallsJson === undefined ? last.content : undefined
})

const UNFINISHED: ReadonlyArray<FinishReason> = ["length", "content-filter", "error"]

/** If a message arrives meanwhile, the output is dropped: recorded after that message, it would pass for its answer. */
const callModel = Effect.fnUntraced(function* (id: string, after: string, context: AgentContext, toolkit: Tools) {
  const agents = yield* Agents
  // A call that is wrong is the model's to correct, so it is recorded, and checked only when it is run.
  const options = { disableToolCallResolution: true, toolCallValidation: "deferred" } as const
  const response = yield* LanguageModel.generateText({ prompt: contextToPrompt(context), toolkit, ...options })
  const { finishReason, text } = response
  if (UNFINISHED.includes(finishReason)) {
    return yield* new RunStopped({ agent: id, reason: { _tag: "OutputUnfinished", finishReason, text } })
  }
  yield* Effect.catchTag(agents.append(id, entryFromResponse(response), { after }), "InvalidRequest", (refusal) =>
    Effect.flatMap(agents.get(id), ({ commit }) => (commit === after ? refusal : Effect.void)),
  )
  return finishReason
})

const isToolkit = (value: unknown): value is Tools | Effect.Effect<Tools> =>
  Effect.isEffect(value) || (Predicate.hasProperty(value, "handle") && Predicate.isFunction(value.handle))

const RunInput = Schema.Struct({
  toolkit: Schema.optional(Schema.declare(isToolkit, { expected: "a toolkit, from Toolkit.make" })),
  maxSteps: Schema.optional(Schema.Number.check(Schema.isGreaterThanOrEqualTo(0))),
  concurrency: Schema.optional(Schema.Union([Schema.Int.check(Schema.isGreaterThan(0)), Schema.Literal("unbounded")])),
})

/** The options of a run, checked, and with their defaults. */
interface Settings {
  readonly toolkit: Tools
  readonly maxSteps: number
  readonly concurrency: number | "unbounded"
}

export const settingsOf = Effect.fnUntraced(function* (options: unknown) {
  const given = yield* decodeInput(RunInput, "the options of run", options)
  const { toolkit = NO_TOOLS, maxSteps = DEFAULT_MAX_STEPS, concurrency = "unbounded" } = given
  const settings: Settings = { toolkit: Effect.isEffect(toolkit) ? yield* toolkit : toolkit, maxSteps, concurrency }
  return settings
})

const answerOpenCalls = Effect.fnUntraced(function* (id: string, context: AgentContext, settings: Settings) {
  const calls = openCallsOf(context)
  const left = yield* Effect.filter(calls, ({ block }) =>
    isLeftToCaller(settings.toolkit, block, () => contextToPrompt(context)),
  )
  const { worktree } = yield* Agents.use((agents) => agents.checkout(id))
  const services = yield* Effect.context<Agents | LanguageModel.LanguageModel>()
  const runOther = (other: string) =>
    run(other, settings).pipe(
      Effect.map(({ answer }) => answer),
      Effect.provideContext(services),
    )
  yield* answerCalls(
    calls.filter((call) => !left.includes(call)),
    { ...settings, agent: { id, worktree, run: runOther } },
  )
  if (left.length > 0) {
    yield* new RunStopped({ agent: id, reason: { _tag: "CallsLeftToYou", calls: left.map(({ block }) => block) } })
  }
})

const runAlone = Effect.fnUntraced(function* (id: string, settings: Settings) {
  const agents = yield* Agents
  let steps = 0
  let finishReason: FinishReason | undefined
  while (true) {
    const context = yield* agents.context(id)
    if (openCallsOf(context).length > 0) {
      yield* answerOpenCalls(id, context, settings)
      continue
    }
    const answer = answerOf(context) ?? (yield* compactedAnswerOf(id, context))
    // A provider pauses a long turn of its own tools, and expects to be called again.
    if (answer !== undefined && finishReason !== "pause") return { answer, steps }
    if (steps >= settings.maxSteps) {
      return yield* new RunStopped({ agent: id, reason: { _tag: "TooManySteps", limit: settings.maxSteps } })
    }
    finishReason = yield* callModel(id, context.commit, context, settings.toolkit)
    steps++
  }
})

/** `Harness` states the errors and services that a toolkit adds. */
export const run: (
  agent: string,
  options?: unknown,
) => Effect.Effect<Ran, Error, Agents | LanguageModel.LanguageModel> = Effect.fn("Harness.run")(
  function* (wanted, options) {
    const settings = yield* settingsOf(options)
    const agents = yield* Agents
    const { id } = yield* agents.get(wanted)
    yield* Effect.annotateCurrentSpan("forkleaf.agent", id)
    return yield* agents.exclusively(id, runAlone(id, settings))
  },
)
