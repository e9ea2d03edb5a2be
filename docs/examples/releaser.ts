// A stand-in for a provider's model, so that harness.ts runs with no key and no network.
import { Schema } from "effect"
import { ScriptedModel } from "forkleaf/harness"

const usage = { usage: { inputTokens: 900, outputTokens: 40 } }

const isReport = Schema.is(Schema.Struct({ child: Schema.String, answer: Schema.String }))

/** It plays the lead, and the sub-agent that publishes. */
export const model = ScriptedModel.layer(({ goal, results: [first], step }) => {
  if (goal.startsWith("Publish")) {
    if (step === 0)
      return ["The tests pass, so I will publish.", { call: "publish", params: { version: "1.2" } }, usage]
    return [typeof first === "string" ? `It is not out. ${first}` : "Version 1.2 is out.", usage]
  }
  if (!isReport(first)) return ["I will hand this on.", { call: "spawn", params: { goal: "Publish 1.2" } }, usage]
  if (step === 1) return ["Taking its work.", { call: "take", params: { child: first.child } }, usage]
  return [`My sub-agent says: ${first.answer}`, usage]
})
