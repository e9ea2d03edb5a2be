// What a run shares with every run that its tools start, at any depth: who listens, and what may be spent.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type { Usage } from "forkleaf/core"
import { Agents } from "forkleaf/git-layer"
import type { RunEvent } from "../RunEvent.ts"
import { RunStopped } from "../RunStopped.ts"

type Listener = (event: RunEvent) => Effect.Effect<unknown>

export const Listeners = Context.Reference<ReadonlyArray<Listener>>("forkleaf/harness/Listeners", {
  defaultValue: () => [],
})

/** It waits for a listener that is behind, so it must never be made uninterruptible. */
export const emit = (event: RunEvent): Effect.Effect<void> =>
  Listeners.use((listeners) => Effect.forEach(listeners, (listener) => listener(event), { discard: true }))

interface Budget {
  readonly agent: string
  readonly limit: number
  spent: number
}

const Budgets = Context.Reference<ReadonlyArray<Budget>>("forkleaf/harness/Budgets", { defaultValue: () => [] })

/** An id starts with those of its ancestors. */
const budgetsOver = (id: string): Effect.Effect<ReadonlyArray<Budget>> =>
  Budgets.useSync((budgets) => budgets.filter(({ agent }) => id === agent || id.startsWith(`${agent}-`)))

/** Earlier runs count too: what they spent is in the records. */
export const withBudget = Effect.fnUntraced(function* <A, E, R>(
  run: Effect.Effect<A, E, R>,
  agent: string,
  limit: number | undefined,
) {
  if (limit === undefined) return yield* run
  const { totalTokens: spent } = yield* Agents.use((agents) => agents.usage(agent))
  return yield* Effect.updateService(run, Budgets, (others) => [...others, { agent, limit, spent }])
})

export const requireBudget = Effect.fnUntraced(function* (id: string) {
  for (const { agent, limit, spent } of yield* budgetsOver(id)) {
    if (spent >= limit) yield* new RunStopped({ agent, reason: { _tag: "OverBudget", limit, spent } })
  }
})

export const spend = Effect.fnUntraced(function* (id: string, { totalTokens }: Usage) {
  for (const budget of yield* budgetsOver(id)) budget.spent += totalTokens
})
