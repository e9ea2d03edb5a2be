import * as Effect from "effect/Effect"
import type { IngestEvent } from "../../reports.ts"

/** What hears the events if the caller does not. */
export const logWarnings = (event: IngestEvent): Effect.Effect<void> =>
  event._tag === "Warning" ? Effect.logWarning(event.message) : Effect.void

/** A reader's `onWarning` that sends each warning on as an event. */
export const warningsTo =
  (onEvent = logWarnings) =>
  (message: string): Effect.Effect<void> =>
    onEvent({ _tag: "Warning", message })
