import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { optionalSwitch, Options } from "#core/input/decode"
import { pause } from "../../repo/disk.ts"
import { decodeRequest, invalid, refuse } from "../../repo/InvalidRequest.ts"
import { findAgent } from "../../repo/lookUp.ts"
import type { Repository } from "../../repo/repository.ts"
import { liveProgramOf, readRunNote, runFolderOf, runnerLockOf } from "../../repo/runs.ts"
import { ifUnlocked, withLock } from "../../writing/lock.ts"
import { recover } from "../../writing/recovery.ts"

const POLL_MILLIS = 200

export const exclusively = Effect.fn("Agents.exclusively")(function* <A, E, R>(
  repo: Repository,
  wanted: string,
  body: Effect.Effect<A, E, R>,
  options: unknown,
) {
  const { wait = true } = yield* decodeRequest("exclusively", Options({ wait: optionalSwitch }), options)
  if (!Effect.isEffect(body)) return yield* invalid("Give exclusively an Effect to run.")
  const { id, ref } = yield* findAgent(repo, wanted)
  const programNow = Effect.sync(() => liveProgramOf(readRunNote(runFolderOf(repo, id))))
  const busy = Effect.flatMap(programNow, (pid) => refuse({ _tag: "AgentBusy", agent: id, pid }))
  const run = Effect.gen(function* () {
    // A killed runner's program may still be at work.
    while ((yield* programNow) !== undefined) yield* wait ? pause(POLL_MILLIS) : busy
    // Its last entry may be only half written. The new runner must see that before it decides anything.
    yield* withLock(repo, ref, recover(repo, ref))
    return yield* body
  })
  if (wait) return yield* withLock(repo, runnerLockOf(id), run)
  const outcome = yield* ifUnlocked(repo, runnerLockOf(id), run)
  return Option.isSome(outcome) ? outcome.value : yield* busy
})
