// The next request to the model, from the record and what the run adds to it.
import type * as Prompt from "effect/ai/Prompt"
import { type AgentContext, contextToPrompt } from "forkleaf/core"
import { digest } from "#git-layer/repo/processes"
import { requestOf } from "../transcript.ts"
import type { Settings } from "./options.ts"
import { tokensIn, tokensInPrompt } from "./tokens.ts"

export interface NextRequest {
  readonly prompt: Prompt.Prompt
  readonly setup: string
  readonly estimate: number
}

export const nextRequest = (
  context: AgentContext,
  { toolText, answerForm }: Pick<Settings, "toolText" | "answerForm">,
): NextRequest => {
  const instruction = answerForm?.instruction ?? ""
  const setup = digest(toolText + instruction)
  // Signed thinking is bound to the tools and the system prompt that it was made with.
  const ofOtherSetup = context.transcript.findLast((entry) => (requestOf(entry)?.setup ?? setup) !== setup)
  const staleThrough = Math.max(context.staleThrough ?? -1, ofOtherSetup?.seq ?? -1)
  const pins = [...context.pins, { name: "your answer", text: instruction }]
  const prompt = contextToPrompt({ ...context, pins, staleThrough })
  return { prompt, setup, estimate: tokensIn(toolText) + tokensInPrompt(prompt) }
}
