import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { IngestEvent } from "forkleaf/ingest"
import { plural, warn } from "../output.ts"
import { bar, statusLine } from "../statusLine.ts"

interface Amount {
  inputs: number
  bytes: number
}

/** Each input counts for a byte more, since some have no size. */
const weightOf = ({ inputs, bytes }: Amount): number => bytes + inputs

const barText = (done: Amount, total: Amount, conversations: number): string => {
  if (total.inputs === 0) return ""
  return `${bar(weightOf(done), weightOf(total))} ${done.inputs}/${plural(total.inputs, "file")}, ${plural(conversations, "conversation")}`
}

/**
 * Gives an `onEvent` that draws a bar on stderr until the scope closes, with warnings above it. If stderr is no
 * terminal it gives none, and warnings are logged.
 */
export const progressBar: Effect.Effect<((event: IngestEvent) => Effect.Effect<void>) | undefined, never, Scope.Scope> =
  Effect.gen(function* () {
    const total: Amount = { inputs: 0, bytes: 0 }
    const done: Amount = { inputs: 0, bytes: 0 }
    let conversations = 0

    const line = yield* statusLine(() => barText(done, total, conversations))
    if (line === undefined) return undefined

    return Effect.fnUntraced(function* (event: IngestEvent) {
      if (event._tag === "Warning") return yield* Effect.andThen(line.clear, warn(event.message))
      const amount = event._tag === "Started" ? total : done
      amount.inputs += event.inputs
      amount.bytes += event.bytes
      if (event._tag === "Stored") conversations += event.conversations
      else yield* line.draw
    })
  })
