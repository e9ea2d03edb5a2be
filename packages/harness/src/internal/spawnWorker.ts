import { type ChildProcess, spawn } from "node:child_process"
import { constants } from "node:os"

export interface Worker {
  readonly command: readonly [string, ...ReadonlyArray<string>]
  readonly cwd: string
  readonly env: Readonly<Record<string, string | undefined>>
  readonly stdin: string
  readonly signal: AbortSignal
}

export interface Ended {
  readonly exitCode: number
  readonly stdout: string
}

/** How long an interrupted program has to save its files. */
const GRACE_MILLIS = 3000

/** A server that the program left running holds its output open, so the end of that is not waited for. */
const DRAIN_MILLIS = 500

const hasGroups = process.platform !== "win32"

/** Signals the program and all that it started. They may have ended already. */
const signalAll = (child: ChildProcess, signal: NodeJS.Signals): void => {
  // A program that could not start has no id, and a signal to it would go to our own group.
  if (child.pid === undefined) return
  try {
    if (hasGroups) process.kill(-child.pid, signal)
    else child.kill(signal)
  } catch {}
}

/** Runs a program with no shell, in a process group of its own. It rejects only if the program cannot start. */
export const spawnWorker = ({ command: [program, ...args], cwd, env, stdin, signal }: Worker): Promise<Ended> =>
  new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd, env, stdio: ["pipe", "pipe", "inherit"], detached: hasGroups })
    const chunks: Array<Buffer> = []
    const timers: Array<NodeJS.Timeout> = []
    const interrupt = () => {
      signalAll(child, "SIGINT")
      timers.push(setTimeout(() => signalAll(child, "SIGKILL"), GRACE_MILLIS))
    }
    if (signal.aborted) interrupt()
    signal.addEventListener("abort", interrupt)
    child.on("error", reject)
    child.stdout.on("data", (chunk: Buffer) => chunks.push(chunk))
    // A program need not read its input.
    child.stdin.on("error", () => {}).end(stdin)
    child.on("exit", () => {
      // Nothing may go on writing in the worktree while its files are committed.
      if (signal.aborted) signalAll(child, "SIGKILL")
      timers.push(setTimeout(() => child.stdout.destroy(), DRAIN_MILLIS))
    })
    child.on("close", (code, killedBy) => {
      timers.forEach(clearTimeout)
      signal.removeEventListener("abort", interrupt)
      const exitCode = code ?? 128 + constants.signals[killedBy ?? "SIGKILL"]
      resolve({ exitCode, stdout: Buffer.concat(chunks).toString() })
    })
  })
