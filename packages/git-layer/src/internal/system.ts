import { existsSync, readFileSync } from "node:fs"
import { setTimeout } from "node:timers/promises"
import * as Effect from "effect/Effect"
import { RepositoryFileError } from "../agentErrors.ts"
import type { GitError } from "../GitError.ts"

/** File operations are synchronous here: they are few and small, and must not be interrupted halfway. */
export const onDisk = <A>(action: () => A): Effect.Effect<A, RepositoryFileError> =>
  Effect.try({ try: action, catch: (cause) => new RepositoryFileError({ cause }) })

/** Nothing, where the action fails: for a file that another process may have taken away. */
export const orNothing = <A>(action: () => A): A | undefined => {
  try {
    return action()
  } catch {
    return undefined
  }
}

/** A small file's text, or nothing if it is not there. Most are not, and asking first is cheaper than an exception. */
export const textOf = (file: string): string | undefined =>
  existsSync(file) ? orNothing(() => readFileSync(file, "utf8")) : undefined

/** Waits in real time, because other processes do not follow a `TestClock`. */
export const pause = (millis: number): Effect.Effect<void> => Effect.promise(() => setTimeout(millis))

/** Tries again, for about a second, while git's complaint is about something that another process is busy with. */
export const retryWhile =
  (busy: RegExp, attempts = 20) =>
  <A, E extends GitError>(self: Effect.Effect<A, E>): Effect.Effect<A, E> =>
    Effect.catch(self, (error) =>
      attempts > 0 && error.reason._tag === "NonZeroExit" && busy.test(error.reason.stderr)
        ? Effect.andThen(pause(50), retryWhile(busy, attempts - 1)(self))
        : Effect.fail(error),
    )
