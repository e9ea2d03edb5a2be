import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { dual } from "effect/Function"
import * as Schema from "effect/Schema"
import { InvalidInput } from "forkleaf/core"

/** Why a git command failed: it said so, it could not be run, it took too long, or an argument was wrong. */
export const GitErrorReason = Schema.Union([
  Schema.TaggedStruct("NonZeroExit", { exitCode: Schema.Int, stderr: Schema.String }),
  /** `code` is the system's, such as `ENOENT`. */
  Schema.TaggedStruct("CouldNotStart", { detail: Schema.String, code: Schema.optional(Schema.String) }),
  Schema.TaggedStruct("TimedOut", { afterMillis: Schema.Finite }),
  InvalidInput,
])
/** Why a git command failed. */
export type GitErrorReason = typeof GitErrorReason.Type

const explain = (reason: Exclude<GitErrorReason, InvalidInput>): string => {
  switch (reason._tag) {
    case "NonZeroExit":
      return /not a git repository/i.test(reason.stderr)
        ? "it is not a git repository. Choose a folder that is inside one."
        : `git exited with code ${reason.exitCode}: ${reason.stderr.replace(/\s+/g, " ").trim()}`
    case "CouldNotStart":
      return `git could not start, as ${reason.detail}.`
    case "TimedOut":
      return `git had not finished after ${reason.afterMillis} ms. Try again, or allow it more time.`
  }
}

/** A git command failed. `op` names the step that it was part of, in the type as well. */
export class GitError<Op extends string = string> extends Data.TaggedError("GitError")<{
  readonly op: Op
  readonly args: ReadonlyArray<string>
  readonly cwd: string
  readonly reason: GitErrorReason
}> {
  override get message(): string {
    if (this.reason._tag === "InvalidInput") return this.reason.detail
    return `The step "${this.op}" failed in ${this.cwd}: ${explain(this.reason)}`
  }
}

/** One `GitError` for each op: `GitErrors<"a" | "b">` is `GitError<"a"> | GitError<"b">`. */
export type GitErrors<Op extends string> = Op extends string ? GitError<Op> : never

type OpsOf<E> = E extends GitError<infer Op> ? Op : never

type WithoutOp<E, Op> = E extends GitError<infer Own> ? GitErrors<Exclude<Own, Op>> : E

/** Handles the failure of one step, and takes just that step out of the error type. */
export const catchGitOp: {
  <E, const Op extends OpsOf<E>, A2, E2, R2>(
    op: Op,
    handler: (error: GitError<Op>) => Effect.Effect<A2, E2, R2>,
  ): <A, R>(self: Effect.Effect<A, E, R>) => Effect.Effect<A | A2, WithoutOp<E, Op> | E2, R | R2>
  <A, E, R, const Op extends OpsOf<E>, A2, E2, R2>(
    self: Effect.Effect<A, E, R>,
    op: Op,
    handler: (error: GitError<Op>) => Effect.Effect<A2, E2, R2>,
  ): Effect.Effect<A | A2, WithoutOp<E, Op> | E2, R | R2>
} = dual(3, <A, E, R>(self: Effect.Effect<A, E, R>, op: string, handler: (error: GitError) => Effect.Effect<A, E, R>) =>
  Effect.catch(self, (error) => (error instanceof GitError && error.op === op ? handler(error) : Effect.fail(error))),
)
