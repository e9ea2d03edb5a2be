import { FinishReason } from "effect/ai/Response"
import * as Schema from "effect/Schema"
import { ToolUseBlock } from "#core/context/Block"

/** A run has stopped at `agent`, which may be a sub-agent. All so far is recorded, and the next run goes on from there. */
export class RunStopped extends Schema.TaggedError<RunStopped>()("RunStopped", {
  agent: Schema.String,
  reason: Schema.Union([
    Schema.TaggedStruct("TooManySteps", { limit: Schema.Number }),
    /** The agent and all below it have `spent` that many tokens, in this run and in earlier ones. */
    Schema.TaggedStruct("OverBudget", { limit: Schema.Number, spent: Schema.Number }),
    /** Their tools need approval, or are executed by the client. */
    Schema.TaggedStruct("CallsLeftToYou", { calls: Schema.Array(ToolUseBlock) }),
    /** The model's output was cut off or filtered. It is no answer and its calls may be broken, so it is not recorded. */
    Schema.TaggedStruct("OutputUnfinished", { finishReason: FinishReason, text: Schema.String }),
  ]),
}) {
  override get message(): string {
    const { agent, reason } = this
    switch (reason._tag) {
      case "TooManySteps":
        return `${agent} has not answered after ${reason.limit} steps. Run it again to go on.`
      case "OverBudget":
        return `${agent} and its sub-agents have spent ${reason.spent} tokens, and the budget is ${reason.limit}. Raise it to go on.`
      case "CallsLeftToYou": {
        const calls = reason.calls.map(({ name, id }) => `${name} (${id})`).join(", ")
        return `${agent} has called ${calls}, which a run does not execute by itself. Approve or deny each call, or append its result, and run again.`
      }
      case "OutputUnfinished":
        return `The model did not finish its output for ${agent} (${reason.finishReason}). Check its limits, and run it again.`
    }
  }
}
