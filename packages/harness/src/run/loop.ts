// The loop of an agent: call the model, record what it said, run its tools, record their results. Each turn of the
// loop starts from the record, so a runner that was killed is simply run again.
import type { AiError } from "effect/ai/AiError"
import type { LanguageModel } from "effect/ai/LanguageModel"
import * as Effect from "effect/Effect"
import type { AgentContext } from "forkleaf/core"
import { Agents } from "forkleaf/git-layer"
import { isToolUse } from "#core/context/Block"
import type { CurrentContext } from "#git-layer/agents/record/context"
import type { ErrorOf } from "../ErrorOf.ts"
import { RunStopped } from "../RunStopped.ts"
import { answerOf, openCallsOf, ownEntries, type Request, withNewIds } from "../transcript.ts"
import { answerCalls, type Runner } from "./calls.ts"
import { compactIfLong } from "./compaction.ts"
import { emit, requireBudget, withBudget } from "./family.ts"
import { askModel, type Output } from "./model.ts"
import type { Settings } from "./options.ts"
import { nextRequest } from "./request.ts"

/** An agent's answer. */
export interface Ran {
  readonly answer: string
  /** How many steps this run took: none, if the agent had answered already. */
  readonly steps: number
}

/** What any run can fail with, whatever its tools. */
export type LoopError = RunStopped | AiError | ErrorOf<"append" | "checkout">

/** A compaction may have taken the answer out of the context, along with everything else. */
const compactedAnswerOf = Effect.fnUntraced(function* (id: string, context: AgentContext) {
  if (context.summaries.length === 0 || ownEntries(context).length > 0) return undefined
  const last = (yield* Agents.use((agents) => agents.history(id))).at(-1)
  return last?.role === "assistant" && last.toolCallsJson === undefined ? last.content : undefined
})

/** Gives whether there are calls to run. */
const recordOutput = Effect.fnUntraced(function* (id: string, context: AgentContext, request: Request, output: Output) {
  const content = withNewIds(output.content, context)
  const entry = { kind: "model", model: output.model, content, usage: { ...output.reported, request } } as const
  const hasCalls = content.some(isToolUse)
  // Edits that are there already are committed now, so that all later ones are the step's own.
  return yield* Agents.use((agents) => agents.append(id, entry, { after: request.commit, all: hasCalls })).pipe(
    Effect.as(hasCalls),
    // A message has arrived meanwhile. Recorded after that, the output would pass for its answer.
    Effect.catchReason("InvalidRequest", "TipMoved", () => Effect.succeed(false)),
  )
})

const takeStep = Effect.fn("Harness.step")(function* <E, R>(
  runner: Runner<E, R>,
  context: CurrentContext,
  step: number,
) {
  const { id: agent, settings } = runner
  yield* Effect.annotateCurrentSpan({ "forkleaf.agent": agent, "forkleaf.step": step })
  yield* emit({ _tag: "Step", agent, step })
  const { prompt, setup, estimate } = nextRequest(context, settings)
  const question = { agent, prompt, estimate, toolkit: settings.tools.definitions }
  const request = { commit: context.commit, setup, estimate }
  const hasCalls = yield* askModel(question, settings, (output) => recordOutput(agent, context, request, output))
  if (hasCalls) yield* answerCalls(runner, yield* Agents.use((agents) => agents.context(agent)), { isResumed: false })
})

/** An answer that does not fit its form gets a message, to which the model answers again. */
const isAccepted = Effect.fnUntraced(function* (id: string, answer: string, { answerForm }: Settings) {
  if (answerForm === undefined) return true
  const decoded = yield* Effect.result(answerForm.decode(answer))
  if (decoded._tag === "Success") return true
  const text = `Your answer does not fit the schema. ${decoded.failure}\n\nReply with the corrected JSON alone.`
  yield* Agents.use((agents) => agents.append(id, { kind: "message", sender: "harness", text }))
  return false
})

const loop = Effect.fnUntraced(function* <E, R>(runner: Runner<E, R>) {
  const agents = yield* Agents
  const { id, settings } = runner
  let steps = 0
  while (true) {
    const context = yield* agents.context(id)
    if (openCallsOf(context).length > 0) {
      yield* answerCalls(runner, context, { isResumed: true })
      continue
    }
    const answer = answerOf(context) ?? (yield* compactedAnswerOf(id, context))
    if (answer !== undefined) {
      if (yield* isAccepted(id, answer, settings)) return { answer, steps }
      continue
    }
    yield* requireBudget(id)
    if (steps >= settings.maxSteps) {
      return yield* new RunStopped({ agent: id, reason: { _tag: "TooManySteps", limit: settings.maxSteps } })
    }
    if ((yield* compactIfLong(id, context, settings)) === 0) yield* takeStep(runner, context, ++steps)
  }
})

export const runAgent: <E, R>(
  agent: string,
  settings: Settings<E, R>,
) => Effect.Effect<Ran, E | LoopError, R | Agents | LanguageModel> = Effect.fn("Harness.run")(function* <E, R>(
  wanted: string,
  settings: Settings<E, R>,
) {
  const agents = yield* Agents
  const { id } = yield* agents.get(wanted)
  yield* Effect.annotateCurrentSpan("forkleaf.agent", id)
  const ofChildren = { ...settings, budget: undefined, answerForm: undefined }
  const runChild = (child: string) => Effect.map(runAgent(child, ofChildren), ({ answer }) => answer)
  const runner: Runner<E | LoopError, R | Agents | LanguageModel> = { id, settings, runChild }
  const ran = yield* agents.exclusively(id, withBudget(loop(runner), id, settings.budget))
  yield* emit({ _tag: "Answer", agent: id, answer: ran.answer })
  return ran
})
