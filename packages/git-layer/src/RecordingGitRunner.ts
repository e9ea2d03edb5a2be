import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { type GitError, GitErrorReason } from "./GitError.ts"
import { GitRunner } from "./GitRunner.ts"
import { decodeFor, type GitCommand, runWith } from "./runner/command.ts"

/** A command that was asked for, and the op that it was part of. */
export interface RecordedGitCall extends GitCommand {
  readonly op: string
}

/** What git would have said, or the reason why it failed. An empty answer is a silent success. */
export type ScriptedAnswer =
  | { readonly exitCode?: number; readonly stdout?: string | Uint8Array; readonly stderr?: string }
  | GitErrorReason

/** The answers in order, or a function of each call. A call without an answer succeeds silently. */
export type GitScript =
  | ReadonlyArray<ScriptedAnswer>
  | ((call: RecordedGitCall, index: number) => ScriptedAnswer | undefined)

const Said = Schema.Struct({
  _tag: Schema.optionalKey(Schema.Never),
  exitCode: Schema.optionalKey(Schema.Int),
  stdout: Schema.optionalKey(Schema.Union([Schema.String, Schema.Uint8Array])),
  stderr: Schema.optionalKey(Schema.String),
})

const Script = Schema.Union([
  Schema.Array(Schema.Union([GitErrorReason, Said])),
  Schema.declare((value): value is Extract<GitScript, Function> => Predicate.isFunction(value), {
    expected: "a function",
  }),
])

const record = (script: GitScript): Context.Context<GitRunner | RecordingGitRunner> => {
  const calls: Array<RecordedGitCall> = []
  const run = runWith((command, op) => {
    const call = { op, ...command }
    const index = calls.push(call) - 1
    const answer = (typeof script === "function" ? script(call, index) : script[index]) ?? {}
    if ("_tag" in answer) return Effect.fail(answer)
    const { exitCode = 0, stdout = "", stderr = "" } = answer
    return Effect.succeed({ exitCode, stdout: Buffer.from(stdout), stderr })
  })
  return Context.add(Context.make(GitRunner, { run }), RecordingGitRunner, { calls: Effect.sync(() => [...calls]) })
}

/** A `GitRunner` for tests. It starts no process. */
export class RecordingGitRunner extends Context.Service<
  RecordingGitRunner,
  { readonly calls: Effect.Effect<ReadonlyArray<RecordedGitCall>> }
>()("forkleaf/git-layer/RecordingGitRunner") {
  /** Provides `GitRunner`, which answers from `script`, and this service, from which a test reads the calls. */
  static readonly layer = (script?: GitScript): Layer.Layer<GitRunner | RecordingGitRunner, GitError<"make runner">> =>
    Layer.effectContext(Effect.map(decodeFor("make runner", "RecordingGitRunner.layer", Script, script ?? []), record))
}
