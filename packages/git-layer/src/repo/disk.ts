import { readFileSync, statSync } from "node:fs"
import { setTimeout } from "node:timers/promises"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import type { GitError } from "../GitError.ts"
import { RepositoryFileError } from "./errors.ts"

/** File operations are synchronous here: they are few and small, and must not be interrupted halfway. */
export const onDisk = <A>(action: () => A): Effect.Effect<A, RepositoryFileError> =>
  Effect.try({ try: action, catch: (cause) => new RepositoryFileError({ cause }) })

const isAbsence = (error: unknown): boolean =>
  Predicate.hasProperty(error, "code") && (error.code === "ENOENT" || error.code === "ENOTDIR")

/** Nothing, if the file is not there. Any other failure is thrown: what cannot be read may still hold work. */
export const ifThere = <A>(action: () => A): A | undefined => {
  try {
    return action()
  } catch (error) {
    if (isAbsence(error)) return undefined
    // Callers run inside `onDisk`, which makes a RepositoryFileError of it, or catch it themselves.
    throw error
  }
}

/** Unlike `existsSync`, it does not take a folder that it may not enter for an empty one. */
export const exists = (path: string): boolean => ifThere(() => statSync(path, { throwIfNoEntry: false })) !== undefined

/** A small file's text, or nothing if it is not there. */
export const textOf = (file: string): string | undefined =>
  exists(file) ? ifThere(() => readFileSync(file, "utf8")) : undefined

/** One segment of a path, which no file system takes for `.`, `..` or `.git`. */
export const isFileName = (name: string): boolean =>
  !/[/\\\0]|^(\.git|git~1)?[. ]*(:|$)/i.test(name.replace(/\p{Cf}/gu, "")) && Buffer.byteLength(name) <= 255

/** For a clean-up or a hint, where no failure matters. */
export const bestEffort = <A>(action: () => A): A | undefined => Result.getOrUndefined(Result.try(action))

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
