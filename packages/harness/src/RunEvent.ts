import type { AiError } from "effect/ai/AiError"
import type * as Data from "effect/Data"
import type * as Duration from "effect/Duration"
import type * as Schema from "effect/Schema"
import type { Usage } from "forkleaf/core"

/**
 * What happens in a run, to `agent`, which may be a sub-agent. After a `Retry`, discard the `Text` of that agent's step.
 * The last event is the `Answer` of the agent that the run was given.
 */
export type RunEvent = Data.TaggedEnum<{
  /** The model is called. `step` counts that agent's calls in this run, from 1. */
  Step: { readonly agent: string; readonly step: number }
  /** A piece of the model's text, or of its reasoning, as it is generated. */
  Text: { readonly agent: string; readonly text: string }
  Reasoning: { readonly agent: string; readonly text: string }
  /** The model's call has failed, and is made again after `delay`. */
  Retry: {
    readonly agent: string
    readonly attempt: number
    readonly delay: Duration.Duration
    readonly error: AiError
  }
  /** What one call of the model spent. It is an estimate if the provider reported nothing. */
  Usage: { readonly agent: string; readonly usage: Usage; readonly isEstimate: boolean }
  /** A tool begins to run. */
  Call: { readonly agent: string; readonly id: string; readonly name: string; readonly input: Schema.Json }
  /** Its result is recorded. */
  Result: {
    readonly agent: string
    readonly id: string
    readonly name: string
    readonly result: unknown
    readonly isFailure: boolean
  }
  /** A summary has taken the place of that many entries. */
  Compaction: { readonly agent: string; readonly summary: string; readonly removed: number }
  /** The edits of a step that never finished were moved to `ref`, so that its tools can run again. */
  SetAside: { readonly agent: string; readonly paths: ReadonlyArray<string>; readonly ref: string }
  Answer: { readonly agent: string; readonly answer: string }
}>
