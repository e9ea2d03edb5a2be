import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { setting } from "#ingest/internal/home"

const BAR_WIDTH = 20
const CLEAR_LINE = "\r\u001b[2K"

export const bar = (done: number, total: number): string =>
  "█".repeat(Math.round(Math.min(1, done / Math.max(1, total)) * BAR_WIDTH)).padEnd(BAR_WIDTH, "░")

interface StatusLine {
  readonly draw: Effect.Effect<void>
  /** Makes room for a message. The line comes back by itself. */
  readonly clear: Effect.Effect<void>
}

/** Keeps the last line of stderr showing `text` until the scope closes. It gives nothing if stderr is no terminal. */
export const statusLine = Effect.fnUntraced(function* (
  text: () => string,
): Effect.fn.Return<StatusLine | undefined, never, Scope.Scope> {
  // Any text will do for this setting, so reading it cannot fail.
  if (!process.stderr.isTTY || (yield* Effect.orDie(setting("TERM"))) === "dumb") return undefined
  const clear = Effect.sync(() => void process.stderr.write(CLEAR_LINE))
  const draw = Effect.sync(() => {
    const shown = text().slice(0, (process.stderr.columns || 80) - 1)
    if (shown !== "") process.stderr.write(CLEAR_LINE + shown)
  })
  yield* Effect.addFinalizer(() => clear)
  yield* Effect.forkScoped(Effect.forever(Effect.andThen(draw, Effect.sleep("100 millis"))))
  return { draw, clear }
})
