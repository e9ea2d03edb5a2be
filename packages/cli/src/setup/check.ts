import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Result from "effect/Result"
import { GitRunner } from "forkleaf/git-layer"
import { Ledger } from "forkleaf/ingest"
import { MemoryTree } from "forkleaf/memory-tree"
import { countWaiting } from "#ingest/internal/waiting"
import { AlreadyReported } from "../failure.ts"
import { dayOf } from "../memory/render.ts"
import { bold, oneLine, printResult } from "../output.ts"
import { memoryLayer } from "../store.ts"
import type { App } from "./apps.ts"
import { missingSettings } from "./changes.ts"
import { appNames, appsWanted } from "./choose.ts"

const stateOf = Effect.fnUntraced(function* (app: App) {
  const missing = yield* Effect.result(missingSettings(app))
  const [latest] = yield* MemoryTree.use((memory) => memory.list({ source: app.name, limit: 1 }))
  const labels = Result.getOrElse(missing, () => []).map(({ label }) => label)
  return {
    app: app.name,
    connected: Result.isSuccess(missing) && labels.length === 0,
    missing: labels,
    lastSession: latest?.timestamp ?? null,
    waiting: yield* countWaiting(app.name),
    error: Result.isFailure(missing) ? { _tag: missing.failure._tag, message: missing.failure.message } : undefined,
  }
})

const linesOf = ({
  app,
  connected,
  missing,
  lastSession,
  waiting,
  error,
}: Effect.Success<ReturnType<typeof stateOf>>) => {
  const when = lastSession && `${dayOf(lastSession)} ${DateTime.toDate(lastSession).toTimeString().slice(0, 5)}`
  const facts = [
    connected ? "connected" : "not connected",
    when ? `last session ${when}` : "no session yet",
    `${waiting} waiting for sync`,
  ]
  const why = error?.message ?? `"forkleaf setup" adds ${missing.join(", ")}.`
  return [`${bold(app)}: ${facts.join(", ")}`, ...(connected ? [] : [`  ${oneLine(why)}`])]
}

/** `forkleaf setup --check`. */
export const check = Effect.fnUntraced(
  function* (names: ReadonlyArray<string>) {
    const apps = yield* Effect.forEach(yield* appsWanted(names), stateOf)
    yield* printResult({ apps }, () =>
      apps.length > 0 ? apps.flatMap(linesOf) : [`None of these was found: ${appNames}.`],
    )
    if (apps.some(({ connected }) => !connected)) return yield* new AlreadyReported()
  },
  Effect.provide([Layer.provideMerge(Ledger.layer, memoryLayer), GitRunner.layer]),
)
