import * as Effect from "effect/Effect"
import type { AgentContext } from "forkleaf/core"
import { Agents } from "forkleaf/git-layer"
import { textIn } from "../transcript.ts"
import { type CompactionPlan, planSummary } from "./compactionPlan.ts"
import { emit } from "./family.ts"
import { askModel, type Output, unfinished } from "./model.ts"
import type { Settings } from "./options.ts"
import { nextRequest } from "./request.ts"
import { tokensInPrompt } from "./tokens.ts"

const summarise = Effect.fn("Harness.compact")(function* (
  agent: string,
  context: AgentContext,
  { prompt, through }: CompactionPlan,
  settings: Settings,
) {
  yield* Effect.annotateCurrentSpan("forkleaf.agent", agent)
  const agents = yield* Agents
  // The new summary takes in the earlier ones, or they would fill the context in their turn.
  const replaces = context.summaries.map(({ name }) => name)
  const record = Effect.fnUntraced(function* (output: Output) {
    const summary = textIn(output.content)
    if (summary.trim() === "") return yield* unfinished(agent, output)
    const { removed } = yield* agents.compact(agent, { summary, through, replaces, usage: output.usage })
    return { summary, removed: removed.length }
  })
  const compaction = yield* askModel({ agent, prompt, estimate: tokensInPrompt(prompt) }, settings, record)
  yield* emit({ _tag: "Compaction", agent, ...compaction })
  return compaction.removed
})

/** Sums up the older dialog if the context is past `compactAt`. Gives how many entries that removed. */
export const compactIfLong = Effect.fnUntraced(function* (agent: string, context: AgentContext, settings: Settings) {
  if (settings.compactAt === Infinity) return 0
  const plan = planSummary(context, settings.compactAt, (wanted) => nextRequest(wanted, settings).estimate)
  return plan === undefined ? 0 : yield* summarise(agent, context, plan, settings)
})
