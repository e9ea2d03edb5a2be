import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { optionalSwitch, Options } from "#core/input/decode"
import { decodeRequest, invalid, refuse } from "../../repo/InvalidRequest.ts"
import { findAgent } from "../../repo/lookUp.ts"
import type { Repository } from "../../repo/repository.ts"
import { ifUnlocked, withLock } from "../../writing/lock.ts"
import { recover } from "../../writing/recovery.ts"

export const exclusively = Effect.fn("Agents.exclusively")(function* <A, E, R>(
  repo: Repository,
  wanted: string,
  body: Effect.Effect<A, E, R>,
  options: unknown,
) {
  const { wait = true } = yield* decodeRequest("exclusively", Options({ wait: optionalSwitch }), options)
  if (!Effect.isEffect(body)) return yield* invalid("Give exclusively an Effect to run.")
  const { id, ref } = yield* findAgent(repo, wanted)
  const lock = `runner ${id}`
  // A killed runner's last entry may be only half written. The new one must see it before it decides anything.
  const run = Effect.andThen(withLock(repo, ref, recover(repo, ref)), () => body)
  if (wait) return yield* withLock(repo, lock, run)
  const outcome = yield* ifUnlocked(repo, lock, run)
  if (Option.isSome(outcome)) return outcome.value
  return yield* refuse({ _tag: "AgentBusy", agent: id })
})
