import * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Options } from "#core/input/decode"
import type { GitError, GitErrors } from "./GitError.ts"
import { Argument, decodeFor, type GitCommand, type GitOutput, runWith } from "./runner/command.ts"
import { spawnGit } from "./runner/spawnGit.ts"

/** Settings of the real runner. */
export interface GitRunnerOptions {
  /** How long one git command may take. The default is 10 minutes. */
  readonly timeout?: Duration.Input | undefined
  /** The environment that git starts from. The default is that of this process. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined
}

const TimeLimit = Schema.declare(
  (value): value is Duration.Input => Option.isSome(Duration.fromInput(value as Duration.Input)),
  { expected: 'a duration, such as "30 seconds"' },
)

const RunnerOptions = Options({
  timeout: Schema.optional(TimeLimit),
  env: Schema.optional(Schema.Record(Schema.String, Schema.UndefinedOr(Argument))),
})

const make = ({ timeout = "10 minutes", env }: GitRunnerOptions): GitRunner["Service"] => ({
  run: runWith((command) =>
    // Not a setting of ours, so not a `Config`: git and its filters inherit the whole environment.
    Effect.timeoutOrElse(spawnGit(command, env ?? process.env), {
      duration: timeout,
      orElse: () => Effect.fail({ _tag: "TimedOut", afterMillis: Duration.toMillis(timeout) } as const),
    }),
  ),
})

/** Runs git commands, each as part of a named step. */
export class GitRunner extends Context.Service<
  GitRunner,
  { readonly run: <const Op extends string>(op: Op, command: GitCommand) => Effect.Effect<GitOutput, GitErrors<Op>> }
>()("forkleaf/git-layer/GitRunner") {
  /** The `git` on the PATH, with no shell, prompt, hook or signing. */
  static readonly layer: Layer.Layer<GitRunner> = Layer.succeed(GitRunner, make({}))

  /** The same, with another time limit or environment. */
  static readonly layerWith = (options: GitRunnerOptions): Layer.Layer<GitRunner, GitError<"make runner">> =>
    Layer.effect(GitRunner, Effect.map(decodeFor("make runner", "GitRunner.layerWith", RunnerOptions, options), make))
}
