// One run of a program, and what it leaves in the run's folder: its prompt, its log, and a note of how it stands.
import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { stripVTControlCharacters } from "node:util"
import * as Effect from "effect/Effect"
import { onDisk } from "#git-layer/repo/disk"
import { identify } from "#git-layer/repo/processes"
import { readRunNote, writeRunNote } from "#git-layer/repo/runs"
import { type Ended, launch } from "./launch.ts"
import { openLog, readLogFrom } from "./log.ts"
import { Output } from "./output.ts"
import { ProgramNotStarted } from "./ProgramNotStarted.ts"
import { noteWorker, type Plan, programOf, type Worker } from "./worker.ts"

interface Place {
  readonly id: string
  readonly worktree: string
  readonly runFolder: string
  /** The tip of the agent's record. */
  readonly record: string
}

interface Listeners {
  readonly signal: AbortSignal
  readonly onStderr?: ((bytes: Uint8Array) => void) | undefined
}

const SHOWN_CHARACTERS = 4000
const LINE_LENGTH = 200

const whyNoAnswer = ({ exitCode, isOutputOpen }: Ended, answer: string, wasStopped: boolean): string | undefined => {
  if (wasStopped) return "The program was stopped."
  if (exitCode !== 0) return `The program failed with exit code ${exitCode}.`
  if (isOutputOpen && answer === "") return "The program printed no answer, and what it left running still may."
  return undefined
}

/** Most programs end by saying what went wrong. */
const lastLineIn = (folder: string): string => {
  const end = readLogFrom(folder, 0).bytes.subarray(-SHOWN_CHARACTERS).toString()
  return (
    stripVTControlCharacters(end)
      .trim()
      .split(/[\r\n]/)
      .at(-1) ?? ""
  ).slice(0, LINE_LENGTH)
}

/** The program inherits the whole environment, but for what would point its git at another worktree. */
const environmentOf = ({ id, worktree }: Place, promptFile: string) => {
  const { GIT_DIR: _dir, GIT_WORK_TREE: _tree, GIT_INDEX_FILE: _index, ...inherited } = process.env
  return { ...inherited, PWD: worktree, FORKLEAF_AGENT: id, FORKLEAF_PROMPT: promptFile }
}

const withSession = (worker: Worker, session: string | undefined): Worker =>
  "app" in worker ? { ...worker, session } : worker

/** Runs the program to its end. The run counts as killed until `finish` is called, once its work is committed. */
export const supervise = Effect.fnUntraced(function* (
  worker: Worker,
  { command, prompt, tty, sessionIn }: Plan,
  place: Place,
  { signal, onStderr = (bytes) => void process.stderr.write(bytes) }: Listeners,
) {
  const { runFolder: folder, worktree: cwd, record } = place
  const promptFile = join(folder, "prompt.md")
  yield* onDisk(() => {
    mkdirSync(join(folder, ".."), { recursive: true })
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    writeFileSync(promptFile, prompt, { mode: 0o600 })
    noteWorker(folder, withSession(worker, undefined))
  })
  const log = yield* Effect.acquireRelease(
    onDisk(() => openLog(folder)),
    ({ close }) => Effect.sync(close),
  )
  const output = new Output()
  const ended = yield* Effect.tryPromise({
    try: () =>
      launch({
        command,
        cwd,
        signal,
        env: environmentOf(place, promptFile),
        stdin: tty ? undefined : promptFile,
        onStart: (pid) => writeRunNote(folder, { program: identify(pid), startedAt: Date.now(), record }),
        onOutput: (stream, bytes) => {
          log.write(bytes)
          output.add(stream, bytes)
          if (stream === "stderr") onStderr(bytes)
        },
        hasAnswered: () => output.answer !== "",
      }),
    catch: (cause) => new ProgramNotStarted({ program: programOf(worker), cause }),
  })

  const { exitCode } = ended
  const { answer } = output
  const why = whyNoAnswer(ended, answer, signal.aborted)
  /** `problem` is why the work could not be committed. */
  const finish = (tip: string, problem: string | undefined) =>
    onDisk(() => {
      const note = readRunNote(folder)
      // A forced retirement has taken the folder.
      if (note === undefined) return
      if (why === undefined) noteWorker(folder, withSession(worker, sessionIn(output.head)))
      const failure = why === undefined ? (problem ?? null) : `${why} ${lastLineIn(folder)}`.trim()
      writeRunNote(folder, { ...note, record: tip, end: { at: Date.now(), exitCode, failure } })
    })
  if (why === undefined) return { exitCode, answer, failure: null, finish }
  return { exitCode, answer: null, failure: { why, output: answer.slice(-SHOWN_CHARACTERS) }, finish }
}, Effect.scoped)
