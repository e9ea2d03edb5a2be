// Any program as a worker: `claude -p`, `codex exec`, a script.
import { basename } from "node:path"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type { AgentContext } from "forkleaf/core"
import { Agents } from "forkleaf/git-layer"
import { decodeInput, type ErrorOf } from "./internal/input.ts"
import { spawnWorker } from "./internal/spawnWorker.ts"
import { ownEntries } from "./internal/transcript.ts"

/** A program to run in an agent's worktree. */
export interface ProgramOptions {
  /** The program and its arguments. No shell reads them. */
  readonly command: readonly [string, ...ReadonlyArray<string>]
  /** Stops the program, as interrupting the Effect does, but lets the call return what was committed. */
  readonly signal?: AbortSignal | undefined
}

/** How a program ended, and what it left. */
export interface ProgramRan {
  /** The program's own. A signal gives 128 plus its number. */
  readonly exitCode: number
  /** Its standard output. `null` if it failed or was stopped: no answer is recorded then. */
  readonly answer: string | null
  /** The tip of the agent's branch, which has all of the program's work. */
  readonly commit: string
  readonly paths: ReadonlyArray<string>
}

/** The program could not be started, so nothing was done. */
export class ProgramNotStarted extends Data.TaggedError("ProgramNotStarted")<{
  readonly program: string
  readonly cause: unknown
}> {
  override get message(): string {
    const detail = this.cause instanceof Error ? this.cause.message : String(this.cause)
    return `Cannot start ${JSON.stringify(this.program)} (${detail}). Give a program on the PATH, or a path from the agent's worktree.`
  }
}

/** An answer notes the last entry that its program saw, if a message arrived while it ran. */
const hasSeen = Schema.is(Schema.Struct({ sawThrough: Schema.Number }))

/** The messages that no answer has seen, or else the goal. */
const taskOf = (context: AgentContext): string => {
  const entries = ownEntries(context)
  const answer = entries.findLast((entry) => entry.kind === "model")
  const seen = hasSeen(answer?.usage) ? answer.usage.sawThrough : (answer?.seq ?? -1)
  const messages = entries.flatMap((entry) => (entry.kind === "message" && entry.seq > seen ? [entry.text] : []))
  return messages.length === 0 ? context.goal : messages.join("\n\n")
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

const runToTheEnd = Effect.fnUntraced(function* (id: string, command: ProgramOptions["command"], signal: AbortSignal) {
  const agents = yield* Agents
  const [program] = command
  const { worktree: cwd } = yield* agents.checkout(id)
  const { work: since } = yield* agents.get(id)
  const context = yield* agents.context(id)
  // The program inherits the whole environment, but for what would point its git at another worktree.
  const { GIT_DIR: _dir, GIT_WORK_TREE: _tree, GIT_INDEX_FILE: _index, ...inherited } = process.env
  const env = { ...inherited, PWD: cwd, FORKLEAF_AGENT: id }
  const { exitCode, stdout } = yield* Effect.tryPromise({
    try: () => spawnWorker({ command, cwd, env, stdin: taskOf(context), signal }),
    catch: (cause) => new ProgramNotStarted({ program, cause }),
  })

  const answer = exitCode === 0 && !signal.aborted ? stdout.trimEnd() : null
  const work = yield* Effect.result(agents.commitWork(id, { since }))
  // The answer is kept even if the work cannot be committed, because the program left the branch, say.
  if (answer !== null) yield* recordAnswer(id, program, answer, lastSeqOf(context))
  const { paths } = yield* Effect.fromResult(work)
  const ran: ProgramRan = { exitCode, answer, commit: (yield* agents.get(id)).work, paths }
  return ran
}, Effect.uninterruptible)

const ProgramInput = Schema.Struct({
  command: Schema.NonEmptyArray(Schema.String),
  signal: Schema.optional(Schema.instanceOf(AbortSignal)),
})

/** Runs a program in the agent's worktree, commits its work, and records its standard output as the answer. */
export const runProgram: (
  agent: string,
  options: ProgramOptions,
) => Effect.Effect<ProgramRan, ProgramNotStarted | ErrorOf<"append" | "checkout" | "commitWork">, Agents> = Effect.fn(
  "runProgram",
)(function* (wanted, given) {
  const options = yield* decodeInput(ProgramInput, "the options of runProgram", given)
  const agents = yield* Agents
  const { id } = yield* agents.get(wanted)
  const interruption = new AbortController()
  const signal = AbortSignal.any([interruption.signal, options.signal].filter(Predicate.isNotUndefined))
  // An interruption stops the program, and then waits until its work is committed.
  const work = Effect.flatMap(Effect.forkChild(runToTheEnd(id, options.command, signal)), (fiber) =>
    Effect.onInterrupt(Fiber.join(fiber), () =>
      Effect.andThen(
        Effect.sync(() => interruption.abort()),
        Fiber.await(fiber),
      ),
    ),
  )
  return yield* agents.exclusively(id, work, { wait: false })
})
