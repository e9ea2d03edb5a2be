import type { AiError } from "effect/ai/AiError"
import type * as Data from "effect/Data"
import type * as Duration from "effect/Duration"
import type * as Schema from "effect/Schema"
import type { Usage } from "forkleaf/core"

/** What happens in a run. `agent` is the id of the agent that it happens to, which may be a sub-agent. */
export type RunEvent = { readonly agent: string } & Data.TaggedEnum<{
  /** The model is called. `step` counts that agent's calls in this run, from 1. */
  Step: { readonly step: number }
  /** A piece of the model's text, or of its reasoning, as it is generated. */
  Text: { readonly text: string }
  Reasoning: { readonly text: string }
  /** The model's call has failed, and is made again after `delay`. Discard the text that it gave. */
  Retry: { readonly attempt: number; readonly delay: Duration.Duration; readonly error: AiError }
  /** What one call of the model spent. It is an estimate if the provider reported nothing. */
  Usage: { readonly usage: Usage; readonly isEstimate: boolean }
  /** A tool begins to run. */
  Call: { readonly id: string; readonly name: string; readonly input: Schema.Json }
  /** Its result is recorded. */
  Result: { readonly id: string; readonly name: string; readonly result: unknown; readonly isFailure: boolean }
  /** A summary has taken the place of that many entries. */
  Compaction: { readonly summary: string; readonly removed: number }
  /** The edits of a step that never finished were moved to `ref`, so that its tools can run again. */
  SetAside: { readonly paths: ReadonlyArray<string>; readonly ref: string }
  /** The agent has answered. The last event of a run is the answer of the agent that it was given. */
  Answer: { readonly answer: string }
}>
