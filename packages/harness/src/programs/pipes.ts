// Node gives a program sockets for its output, which it cannot open as /dev/stdout. So it gets real pipes, as in a shell.
import { execFileSync, spawn } from "node:child_process"
import { constants, mkdtempSync, openSync, rmSync } from "node:fs"
import { Socket } from "node:net"
import { tmpdir } from "node:os"
import { join } from "node:path"

export interface Pipe {
  /** The program's end. Close it once the program has it. */
  readonly fd: number
  readonly reader: Socket
}

const open = (path: string): Pipe => {
  const ours = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK)
  return { fd: openSync(path, "w"), reader: new Socket({ fd: ours, writable: false }) }
}

/** The PATH may have been narrowed for the program. */
const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` }

/** Two pipes. They have no name by the time that they are returned. */
export const makePipes = (): readonly [Pipe, Pipe] => {
  const folder = mkdtempSync(join(tmpdir(), "forkleaf-"))
  try {
    const [out, err] = [join(folder, "out"), join(folder, "err")]
    execFileSync("mkfifo", [out, err], { env, stdio: "ignore" })
    return [open(out), open(err)]
  } finally {
    rmSync(folder, { recursive: true })
  }
}

/** A server that the program left running would die at its next word if nobody read it. This reader ends when it does. */
export const leaveToDrain = ({ reader }: Pipe): void => {
  spawn("cat", [], { env, stdio: [reader, "ignore", "ignore"], detached: true })
    .on("error", () => {})
    .unref()
}
