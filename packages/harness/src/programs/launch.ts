// Starts a worker's process. Not Effect's ChildProcess: that ends whatever a program leaves running, and cannot start
// the .cmd files that npm installs on Windows.
import type { ChildProcess, StdioOptions } from "node:child_process"
import { closeSync, openSync } from "node:fs"
import { constants } from "node:os"
import type { Readable, Writable } from "node:stream"
import { finished } from "node:stream/promises"
import { setTimeout } from "node:timers/promises"
import spawn from "cross-spawn"
import { bestEffort } from "#git-layer/repo/disk"
import type { Command } from "./apps.ts"
import { leaveToDrain, makePipes } from "./pipes.ts"

export interface Launch {
  readonly command: Command
  readonly cwd: string
  readonly env: Readonly<Record<string, string | undefined>>
  /** The file that is its standard input. Without one, it has our terminal. */
  readonly stdin: string | undefined
  readonly signal: AbortSignal
  /** The program begins only once this has returned. */
  readonly onStart: (pid: number) => void
  readonly onOutput: (stream: "stdout" | "stderr", bytes: Buffer) => void
  readonly hasAnswered: () => boolean
}

export interface Ended {
  readonly exitCode: number
  /** Something that it left running still has its standard output. */
  readonly isOutputOpen: boolean
}

/** How long a program that is stopped has to save its files. */
const GRACE_MILLIS = 3000

/** A filter may print after the program has ended, but a server never ends. So there is a limit to the wait. */
const WAIT_MILLIS = { withAnswer: 2000, without: 5000 }

const isWindows = process.platform === "win32"

/** If we are killed before the process is on record, the program never begins. The shell reads none of the words. */
const behindGate = (command: Command): Command => [
  "/bin/sh",
  "-c",
  'read -r go <&3 && exec "$@" 3<&-',
  "sh",
  ...command,
]

/** Stops the program, and with `hasGroup` all that it started. */
const stop = async (child: ChildProcess, pid: number, hasGroup: boolean, exited: Promise<unknown>): Promise<void> => {
  const send = (signal: NodeJS.Signals) =>
    bestEffort(() => (hasGroup ? process.kill(-pid, signal) : child.kill(signal)))
  send(hasGroup ? "SIGINT" : "SIGTERM")
  await Promise.race([exited, setTimeout(GRACE_MILLIS, undefined, { ref: false })])
  // Nothing may go on writing in the worktree while its files are committed.
  send("SIGKILL")
}

const waitForOutput = async (streams: ReadonlyArray<Readable>, hasAnswered: () => boolean): Promise<void> => {
  const ended = Promise.allSettled(streams.map((stream) => finished(stream, { writable: false })))
  const endedOr = (millis: number) => Promise.race([ended, setTimeout(millis, undefined, { ref: false })])
  await endedOr(WAIT_MILLIS.withAnswer)
  if (!hasAnswered()) await endedOr(WAIT_MILLIS.without - WAIT_MILLIS.withAnswer)
}

/** Runs a program to its end. It rejects only if the program cannot start. */
export const launch = async ({ command, cwd, env, stdin, signal, ...on }: Launch): Promise<Ended> => {
  const hasGroup = stdin !== undefined && !isWindows
  const pipes = hasGroup ? makePipes() : []
  const input = stdin === undefined ? undefined : openSync(stdin, "r")
  const stdio: StdioOptions =
    input === undefined ? ["inherit", "inherit", "inherit"] : [input, pipes[0]?.fd ?? "pipe", pipes[1]?.fd ?? "pipe"]
  const [program, ...args] = isWindows ? command : behindGate(command)
  const outputs: Array<Readable> = pipes.map(({ reader }) => reader)
  try {
    let child: ChildProcess
    try {
      child = spawn(program, args, { cwd, env, stdio: isWindows ? stdio : [...stdio, "pipe"], detached: hasGroup })
    } finally {
      for (const fd of [input ?? [], pipes.map((pipe) => pipe.fd)].flat()) closeSync(fd)
    }
    const exited = new Promise<number>((resolve, reject) => {
      child.on("error", reject)
      child.on("exit", (code, killedBy) => resolve(code ?? 128 + constants.signals[killedBy ?? "SIGKILL"]))
    })
    const { pid } = child
    if (pid === undefined) return { exitCode: await exited, isOutputOpen: false }

    outputs.push(...[child.stdout ?? [], child.stderr ?? []].flat())
    outputs[0]?.on("data", (bytes: Buffer) => on.onOutput("stdout", bytes))
    outputs[1]?.on("data", (bytes: Buffer) => on.onOutput("stderr", bytes))
    const gate = (child.stdio[3] as Writable | undefined)?.on("error", () => {})
    try {
      on.onStart(pid)
      gate?.write("\n")
    } finally {
      gate?.end()
    }

    let stopping: Promise<void> | undefined
    const onAbort = () => void (stopping = stop(child, pid, hasGroup, exited))
    if (signal.aborted) onAbort()
    signal.addEventListener("abort", onAbort)
    const exitCode = await exited.finally(() => signal.removeEventListener("abort", onAbort))
    await stopping
    await waitForOutput(outputs, () => exitCode !== 0 || on.hasAnswered())
    pipes.filter(({ reader }) => !reader.readableEnded).forEach(leaveToDrain)
    return { exitCode, isOutputOpen: outputs[0]?.readableEnded === false }
  } finally {
    for (const output of outputs) output.destroy()
  }
}
