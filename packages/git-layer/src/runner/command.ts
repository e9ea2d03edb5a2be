import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { decodeInput, optionalSwitch, Options } from "#core/input/decode"
import { GitError, type GitErrorReason, type GitErrors } from "../GitError.ts"

/** One run of git. `args` are passed as they are, with no shell. */
export interface GitCommand {
  readonly cwd: string
  readonly args: ReadonlyArray<string>
  readonly stdin?: string | Uint8Array | undefined
  /** Set after the inherited repository variables have been cleared. */
  readonly env?: Readonly<Record<string, string>> | undefined
  /** The exit codes, beside 0, that are answers and not failures. */
  readonly okExitCodes?: ReadonlyArray<number> | undefined
  /** Leaves the user's settings as they are, so that hooks run and commits are signed. */
  readonly hooks?: boolean | undefined
}

/** What a git command that did not fail gave back. */
export interface GitOutput {
  readonly exitCode: number
  readonly stdout: Uint8Array
}

export interface Finished extends GitOutput {
  readonly stderr: string
}

const gitError = <Op extends string>(
  op: Op,
  { args, cwd }: Pick<GitCommand, "args" | "cwd">,
  reason: GitErrorReason,
): GitErrors<Op> =>
  // The compiler cannot distribute over a type parameter, but one value has only one op.
  new GitError({ op, args, cwd, reason }) as GitErrors<Op>

/** The same failure, as part of another op. */
export const withOp =
  <const Op extends string>(op: Op) =>
  (error: GitError): GitErrors<Op> =>
    gitError(op, error, error.reason)

/** Decodes what `callee` was given. A wrong argument fails the op before git is run. */
export const decodeFor = <const Op extends string, A>(
  op: Op,
  callee: string,
  schema: Schema.Decoder<A>,
  given: unknown,
): Effect.Effect<A, GitErrors<Op>> =>
  Effect.mapError(decodeInput(callee, schema, given), (reason) => gitError(op, { args: [], cwd: "." }, reason))

/** No system can pass a NUL to a program. */
export const Argument = Schema.String.check(
  Schema.makeFilter((text) => !text.includes("\0"), { expected: "a text without NUL" }),
)

const Run = Schema.Struct({
  op: Schema.String,
  command: Options({
    cwd: Argument,
    args: Schema.Array(Argument),
    stdin: Schema.optional(Schema.Union([Schema.String, Schema.Uint8Array])),
    env: Schema.optional(Schema.Record(Schema.String, Argument)),
    hooks: optionalSwitch,
    okExitCodes: Schema.optional(Schema.Array(Schema.Number)),
  }),
})

/** Makes a runner's `run` from its way of executing a command, so that every runner judges exit codes alike. */
export const runWith =
  (execute: (command: GitCommand, op: string) => Effect.Effect<Finished, GitErrorReason>) =>
  <const Op extends string>(op: Op, given: GitCommand): Effect.Effect<GitOutput, GitErrors<Op>> =>
    Effect.flatMap(decodeFor(op, "GitRunner.run", Run, { op, command: given }), ({ command }) =>
      execute(command, op).pipe(
        Effect.tap(({ exitCode }) => Effect.annotateCurrentSpan("git.exit_code", exitCode)),
        Effect.flatMap(({ exitCode, stdout, stderr }) =>
          exitCode === 0 || command.okExitCodes?.includes(exitCode)
            ? Effect.succeed({ exitCode, stdout })
            : Effect.fail({ _tag: "NonZeroExit", exitCode, stderr } as const),
        ),
        Effect.mapError((reason) => gitError(op, command, reason)),
        // Standard input is left out: it carries dialog.
        Effect.withSpan(
          `git ${op}`,
          { attributes: { "git.op": op, "git.args": command.args, "git.cwd": command.cwd } },
          { captureStackTrace: false },
        ),
      ),
    )

export const bufferOf = ({ stdout }: GitOutput): Buffer =>
  Buffer.from(stdout.buffer, stdout.byteOffset, stdout.byteLength)

/** One value, without the newline that git ends it with. */
export const lineOf = (output: GitOutput): string => bufferOf(output).toString().replace(/\n$/, "")

/** The records of output asked for with `-z`. */
export const recordsOf = (output: GitOutput, encoding: BufferEncoding = "utf8"): Array<string> =>
  bufferOf(output).toString(encoding).split("\0").slice(0, -1)

/** A path in the C quoting that git reads, so that any byte may be in it. */
export const quoted = (path: string | Buffer): string =>
  `"${Buffer.from(path)
    .toString("latin1")
    .replace(/[^\w./-]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`)}"`
