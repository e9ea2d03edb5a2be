import * as Effect from "effect/Effect"
import { Agents, catchGitOp, type GitError, GitRunner, pruneInheritedDialog } from "forkleaf/git-layer"
import { expectTypeOf } from "vitest"

type ErrorOf<T> = Effect.Error<T>
type Method = Exclude<keyof Agents["Service"], "repo" | "exclusively">
type Failure<M extends Method> = ErrorOf<ReturnType<Agents["Service"][M]>>
type Ops<M extends Method> = Extract<Failure<M>, { _tag: "GitError" }>["op"]

declare const op: "fetch" | "commit"
const steps = GitRunner.use((git) => git.run(op, { cwd: ".", args: [] }))

// A union of ops distributes.
expectTypeOf<ErrorOf<typeof steps>>().toEqualTypeOf<GitError<"fetch"> | GitError<"commit">>()

export const exhaustive = (error: ErrorOf<typeof steps>): string => {
  switch (error.op) {
    case "fetch":
    case "commit":
      return error.op
  }
}

// @ts-expect-error -- the switch misses "commit"
export const partial = (error: ErrorOf<typeof steps>): string => {
  switch (error.op) {
    case "fetch":
      return error.op
  }
}

const piped = steps.pipe(catchGitOp("fetch", (error) => Effect.succeed(error.op)))
expectTypeOf<ErrorOf<typeof piped>>().toEqualTypeOf<GitError<"commit">>()

const all = catchGitOp(piped, "commit", () => Effect.void)
expectTypeOf<ErrorOf<typeof all>>().toBeNever()

// @ts-expect-error -- the effect cannot fail with this op
export const stranger = steps.pipe(catchGitOp("push", () => Effect.void))

// @ts-expect-error -- this op has been handled already
export const twice = catchGitOp(piped, "fetch", () => Effect.void)

expectTypeOf(pruneInheritedDialog).returns.toEqualTypeOf<
  Effect.Effect<void, GitError<"rm inherited dialog">, GitRunner>
>()

// Errors of other kinds pass through.
const context = Agents.use((agents) => agents.context("a")).pipe(catchGitOp("read", () => Effect.void))
expectTypeOf<ErrorOf<typeof context>["_tag"]>().toEqualTypeOf<
  "AgentNotFound" | "AmbiguousName" | "InvalidRequest" | "MalformedEntry"
>()

expectTypeOf<Ops<"list">>().toEqualTypeOf<"read">()
expectTypeOf<Ops<"fork">>().toEqualTypeOf<"read" | "resolve fork point" | "commit" | "create worktree">()
expectTypeOf<Ops<"append">>().toEqualTypeOf<"read" | "recover" | "commit" | "update worktree">()
expectTypeOf<Ops<"transfer">>().toEqualTypeOf<Ops<"append"> | "merge">()
expectTypeOf<Ops<"remove">>().toEqualTypeOf<"read" | "recover" | "merge" | "remove">()

// @ts-expect-error -- Agents cannot run without a GitRunner
export const unprovided = Effect.runPromise(Effect.provide(context, Agents.layer({ repo: "." })))
