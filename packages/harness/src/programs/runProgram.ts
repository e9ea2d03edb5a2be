// Any program as a worker: `claude -p`, `codex exec`, a script.
import { basename } from "node:path"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type { AgentContext } from "forkleaf/core"
import { Agents } from "forkleaf/git-layer"
import { optionalFunction, optionalSwitch, optionalText, Options } from "#core/input/decode"
import { decodeRequest, invalid } from "#git-layer/repo/InvalidRequest"
import { Argument } from "#git-layer/runner/command"
import type { ErrorOf } from "../ErrorOf.ts"
import { appNames } from "./apps.ts"
import type { ProgramNotStarted } from "./ProgramNotStarted.ts"
import { supervise } from "./supervise.ts"
import { chooseWorker, lastWorkerIn, planRun, programOf, requireProgram, type WorkerOptions } from "./worker.ts"

/** A program to run in an agent's worktree. */
export interface ProgramOptions extends WorkerOptions {
  /** A message to append first. */
  readonly message?: string | undefined
  /** Stops the program, as interrupting the Effect does, but lets the call return what was committed. */
  readonly signal?: AbortSignal | undefined
  /** Hears the program's standard error, which otherwise passes through. */
  readonly onStderr?: ((bytes: Uint8Array) => void) | undefined
}

/** How a program ended, and what it left. */
export interface ProgramRan {
  readonly id: string
  readonly name: string | null
  /** The program's own. A signal gives 128 plus its number. */
  readonly exitCode: number
  /** Its standard output. `null` if it failed or was stopped: no answer is recorded then. */
  readonly answer: string | null
  /** Why there is no answer, and the end of its standard output. */
  readonly failure: { readonly why: string; readonly output: string } | null
  /** The tip of the agent's branch, which has all of the program's work. */
  readonly commit: string
  readonly paths: ReadonlyArray<string>
  /** What is never committed: files that `.worktreeinclude` brought, links that leave the repository, inner repositories. */
  readonly leftOut: ReadonlyArray<string>
}

const lastSeqOf = ({ transcript }: AgentContext): number => transcript.reduce((last, { seq }) => Math.max(last, seq), 0)

/** An entry's file is named after its model. */
const modelNameOf = (program: string): string => {
  const name = basename(program).slice(0, 16)
  return name === "" || name === "tool" ? "program" : name
}

const recordAnswer = Effect.fnUntraced(function* (id: string, program: string, answer: string, sawThrough: number) {
  const agents = yield* Agents
  const hasMissedSome = lastSeqOf(yield* agents.context(id)) > sawThrough
  const content = answer === "" ? [] : [{ type: "text" as const, text: answer }]
  const entry = { kind: "model" as const, model: modelNameOf(program), content }
  return yield* agents.append(id, hasMissedSome ? { ...entry, usage: { sawThrough } } : entry)
})

const runToTheEnd = Effect.fnUntraced(function* (id: string, options: ProgramOptions, signal: AbortSignal) {
  const agents = yield* Agents
  const { worktree } = yield* agents.checkout(id)
  const { work: since, runFolder, name } = yield* agents.get(id)
  const worker = chooseWorker(options, lastWorkerIn(runFolder))
  if (worker === undefined)
    return yield* invalid(`${name ?? id} has not been run on this machine. Name an app or a program.`)
  yield* requireProgram(programOf(worker), worktree)
  if (options.message !== undefined)
    yield* agents.append(id, { kind: "message", sender: "user", text: options.message })

  const context = yield* agents.context(id)
  const place = { id, worktree, runFolder, record: context.commit }
  const run = yield* supervise(worker, planRun(worker, context, options), place, { ...options, signal })
  const { exitCode, answer, failure } = run

  const work = yield* Effect.result(agents.commitWork(id, { since }))
  // The answer is kept even if the work cannot be committed, because the program left the branch, say.
  const record = yield* answer === null
    ? agents.get(id)
    : recordAnswer(id, programOf(worker), answer, lastSeqOf(context))
  yield* run.finish(record.commit, work._tag === "Failure" ? work.failure.message : undefined)
  const { commit, paths, leftOut } = yield* Effect.fromResult(work)
  const ran: ProgramRan = { id, name, exitCode, answer, failure, commit, paths, leftOut }
  return ran
}, Effect.uninterruptible)

const ProgramInput = Options({
  command: Schema.optional(Schema.NonEmptyArray(Argument)),
  app: Schema.optional(Schema.Literals(appNames)),
  args: Schema.optional(Schema.Array(Argument)),
  unanswered: optionalSwitch,
  tty: optionalSwitch,
  message: optionalText,
  signal: Schema.optional(Schema.instanceOf(AbortSignal)),
  onStderr: optionalFunction<(bytes: Uint8Array) => void>(),
})

const problemWith = ({ command, app, args, message }: ProgramOptions): string | undefined => {
  if (command !== undefined && app !== undefined) return "Give a command or an app, and not both."
  if (args !== undefined && app === undefined) return "args are an app's. Put a program's arguments in its command."
  return message?.trim() === "" ? "The message is empty. Say something, or leave it out." : undefined
}

/** Runs a program in the agent's worktree, commits its work, and records its standard output as the answer. */
export const runProgram: (
  agent: string,
  options?: ProgramOptions,
) => Effect.Effect<ProgramRan, ProgramNotStarted | ErrorOf<"append" | "checkout" | "commitWork">, Agents> = Effect.fn(
  "runProgram",
)(function* (wanted, given) {
  const options = yield* decodeRequest("runProgram", ProgramInput, given)
  const problem = problemWith(options)
  if (problem !== undefined) return yield* invalid(problem)
  const agents = yield* Agents
  const { id } = yield* agents.get(wanted)
  const interruption = new AbortController()
  const signal = AbortSignal.any([interruption.signal, options.signal].filter(Predicate.isNotUndefined))
  // An interruption stops the program, and then waits until its work is committed.
  const work = Effect.flatMap(Effect.forkChild(runToTheEnd(id, options, signal)), (fiber) =>
    Effect.onInterrupt(Fiber.join(fiber), () =>
      Effect.andThen(
        Effect.sync(() => interruption.abort()),
        Fiber.await(fiber),
      ),
    ),
  )
  return yield* agents.exclusively(id, work, { wait: false })
})
