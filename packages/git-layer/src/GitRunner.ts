import * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { GitErrors } from "./GitError.ts"
import { type GitCommand, type GitOutput, runWith } from "./runner/command.ts"
import { spawnGit } from "./runner/spawnGit.ts"

/** Settings of the real runner. */
export interface GitRunnerOptions {
  /** How long one git command may take. The default is 10 minutes. */
  readonly timeout?: Duration.Input | undefined
  /** The environment that git starts from. The default is that of this process. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined
}

/** Runs git commands, each as part of a named step. */
export class GitRunner extends Context.Service<
  GitRunner,
  { readonly run: <const Op extends string>(op: Op, command: GitCommand) => Effect.Effect<GitOutput, GitErrors<Op>> }
>()("forkleaf/git-layer/GitRunner") {
  /** The real runner, with another time limit or environment. */
  static readonly layerWith = ({ timeout = "10 minutes", env }: GitRunnerOptions): Layer.Layer<GitRunner> =>
    Layer.succeed(GitRunner, {
      run: runWith((command) =>
        // Not a setting of ours, so not a `Config`: git and its filters inherit the whole environment.
        Effect.timeoutOrElse(spawnGit(command, env ?? process.env), {
          duration: timeout,
          orElse: () => Effect.fail({ _tag: "TimedOut", afterMillis: Duration.toMillis(timeout) } as const),
        }),
      ),
    })

  /** The `git` on the PATH, with no shell, prompt, hook or signing. */
  static readonly layer: Layer.Layer<GitRunner> = GitRunner.layerWith({})
}
