// Which program works for an agent. The last one is remembered in the run's folder, which no fetch can write to.
import { readFileSync, renameSync, writeFileSync } from "node:fs"
import { isAbsolute, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { AgentContext } from "forkleaf/core"
import which from "which"
import { bestEffort } from "#git-layer/repo/disk"
import { appNames, apps, asPlainPrompt, type Invocation } from "./apps.ts"
import { ProgramNotStarted } from "./ProgramNotStarted.ts"
import { unansweredPrompt, wholePrompt } from "./prompt.ts"

const Words = Schema.Array(Schema.String)

const Worker = Schema.Union([
  Schema.Struct({ command: Schema.NonEmptyArray(Schema.String), tty: Schema.Boolean, unanswered: Schema.Boolean }),
  /** `session` is set if the app's last run answered. After any other, its next starts afresh, from the record. */
  Schema.Struct({ app: Schema.Literals(appNames), args: Words, session: Schema.optional(Schema.String) }),
])
export type Worker = typeof Worker.Type

const decodeWorker = Schema.decodeUnknownOption(Schema.fromJsonString(Worker))

export const lastWorkerIn = (folder: string): Worker | undefined =>
  Option.getOrUndefined(decodeWorker(bestEffort(() => readFileSync(join(folder, "worker.json"), "utf8"))))

export const noteWorker = (folder: string, worker: Worker): void => {
  writeFileSync(join(folder, "worker.new"), JSON.stringify(worker), { mode: 0o600 })
  renameSync(join(folder, "worker.new"), join(folder, "worker.json"))
}

/** What a caller may say of the worker. */
export interface WorkerOptions {
  /** The program and its arguments, which stay text. With neither this nor `app`, the agent's last worker runs again. */
  readonly command?: readonly [string, ...ReadonlyArray<string>] | undefined
  /** A coding agent, allowed to edit the worktree and no more. A follow-up resumes its own session. */
  readonly app?: (typeof appNames)[number] | undefined
  /** More arguments for the app. */
  readonly args?: ReadonlyArray<string> | undefined
  /** Gives the program only the new messages, and not the soul, pins, goal and dialog. */
  readonly unanswered?: boolean | undefined
  /** Gives the program the terminal. Nothing that it prints is recorded. */
  readonly tty?: boolean | undefined
}

export const chooseWorker = (options: WorkerOptions, last: Worker | undefined): Worker | undefined => {
  const { command, app, args = [], tty = false, unanswered = false } = options
  if (command !== undefined) return { command, tty, unanswered }
  if (app !== undefined)
    return { app, args, session: last && "app" in last && last.app === app ? last.session : undefined }
  return last && "command" in last ? { ...last, tty: tty || last.tty, unanswered: unanswered || last.unanswered } : last
}

export const programOf = (worker: Worker): string => ("app" in worker ? worker.app : worker.command[0])

export interface Plan extends Invocation {
  readonly prompt: string
  readonly tty: boolean
}

export const planRun = (worker: Worker, context: AgentContext, { tty = false }: WorkerOptions): Plan => {
  if ("command" in worker) {
    const prompt = worker.unanswered ? unansweredPrompt(context) : wholePrompt(context)
    return { command: worker.command, sessionIn: () => undefined, prompt, tty: worker.tty }
  }
  const { app, args, session } = worker
  const prompt = asPlainPrompt(session === undefined ? wholePrompt(context) : unansweredPrompt(context))
  return { ...apps[app]({ args, session, inTerminal: tty ? { prompt } : undefined }), prompt, tty }
}

/** Fails unless the program is there, so that nothing is written for a run that cannot start. */
export const requireProgram = (program: string, cwd: string): Effect.Effect<void, ProgramNotStarted> => {
  const isPath = isAbsolute(program) || /[/\\]/.test(program)
  const find = () => void which.sync(isPath ? resolve(cwd, program) : program)
  return Effect.try({ try: find, catch: (cause) => new ProgramNotStarted({ program, cause }) })
}
