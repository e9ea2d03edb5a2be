import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { IngestEvent } from "forkleaf/ingest"
import { setting } from "#ingest/home"
import { plural, warn } from "../output.ts"

const barWidth = 20
const clearLine = "\r\u001b[2K"

interface Amount {
  inputs: number
  bytes: number
}

/** Each input counts for a byte more, since some have no size. */
const weightOf = ({ inputs, bytes }: Amount): number => bytes + inputs

const barText = (done: Amount, total: Amount, conversations: number): string => {
  const filled = Math.round((weightOf(done) / Math.max(1, weightOf(total))) * barWidth)
  const bar = "█".repeat(filled).padEnd(barWidth, "░")
  return `${bar} ${done.inputs}/${plural(total.inputs, "file")}, ${plural(conversations, "conversation")}`
}

/**
 * Gives an `onEvent` that draws a bar on stderr until the scope closes, with warnings above it. If stderr is no
 * terminal it gives none, and warnings are logged.
 */
export const progressBar: Effect.Effect<((event: IngestEvent) => Effect.Effect<void>) | undefined, never, Scope.Scope> =
  Effect.gen(function* () {
    if (!process.stderr.isTTY || (yield* Effect.orDie(setting("TERM"))) === "dumb") return undefined
    const total: Amount = { inputs: 0, bytes: 0 }
    const done: Amount = { inputs: 0, bytes: 0 }
    let conversations = 0

    const clear = Effect.sync(() => process.stderr.write(clearLine))
    const draw = Effect.sync(() => {
      const width = (process.stderr.columns || 80) - 1
      if (total.inputs > 0) process.stderr.write(clearLine + barText(done, total, conversations).slice(0, width))
    })
    yield* Effect.addFinalizer(() => clear)
    yield* Effect.forkScoped(Effect.forever(Effect.andThen(draw, Effect.sleep("100 millis"))))

    return Effect.fnUntraced(function* (event: IngestEvent) {
      if (event._tag === "Warning") return yield* Effect.andThen(clear, warn(event.message))
      const amount = event._tag === "Started" ? total : done
      amount.inputs += event.inputs
      amount.bytes += event.bytes
      if (event._tag === "Stored") conversations += event.conversations
      else yield* draw
    })
  })
