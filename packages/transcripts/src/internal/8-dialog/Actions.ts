import type { Footprint } from "forkleaf/core"
import { textOf } from "../fields.ts"
import { mostVaried, shortened } from "./commands.ts"
import { commitsIn } from "./commits.ts"
import { Errors } from "./errors.ts"

/** What a tool call sets out to do. An empty command stands for reading the output of an earlier one. */
export interface Action {
  readonly files?: ReadonlyArray<unknown>
  readonly commands?: ReadonlyArray<unknown>
}

/** How a call ended. A command that `failed` did run; one that was `refused` did not. */
export interface Outcome {
  readonly status: "done" | "failed" | "refused"
  readonly output?: string | undefined
}

const maxCommands = 500
const maxFiles = 2000
const maxCommits = 2000
const maxPathLength = 1024
const maxOpenCalls = 1000

const withoutDotFolder = (path: string): string => path.replace(/^\.[/\\]/, "")

/** The paths are another machine's, perhaps another system's, so `node:path` cannot judge them. */
const relativeTo = (cwd: string | undefined, path: string): string => {
  const folder = cwd?.replace(/[/\\]$/, "")
  if (!folder) return path
  const isWindows = /^[a-z]:/i.test(folder)
  const spelt = (text: string): string => (isWindows ? text.toLowerCase().replaceAll("\\", "/") : text)
  if (!spelt(path).startsWith(`${spelt(folder)}/`)) return path
  const relative = path.slice(folder.length + 1)
  return isWindows ? relative.replaceAll("\\", "/") : relative
}

/** What a session did, while it is read. It becomes the `Footprint`. */
export class Actions {
  private readonly files = new Set<string>()
  private commands = new Set<string>()
  private readonly commits = new Set<string>()
  private readonly errors = new Errors()
  private readonly openCalls = new Map<unknown, Action>()

  /** Notes a call, which counts only once it has ended: until then it may still be refused. */
  start(callId: unknown, action: Action | undefined): void {
    if (action === undefined) return
    if (this.openCalls.size === maxOpenCalls) this.openCalls.delete(this.openCalls.keys().next().value)
    this.openCalls.set(callId, action)
  }

  /** Ends a call, and gives whether it was one that acts. Only then is `outcome` asked for. */
  finish(callId: unknown, outcome: () => Outcome): boolean {
    const action = this.openCalls.get(callId)
    if (action === undefined) return false
    this.openCalls.delete(callId)
    this.add(action, outcome())
    return true
  }

  /** Notes a call together with its end. Where a format does not say how calls ended, they count as done. */
  add(action: Action | undefined, { status, output = "" }: Outcome = { status: "done" }): void {
    if (action === undefined || status === "refused") return
    if (status === "done") for (const path of action.files ?? []) this.addFile(path)
    const commands = (action.commands ?? []).filter((command) => typeof command === "string")
    if (commands.length > 0) this.errors.add(commands.join("\n"), output, status === "failed")
    for (const command of commands) {
      this.addCommand(command.trim())
      for (const hash of commitsIn(command, output, status === "failed")) this.addCommit(hash)
    }
  }

  /** Notes a commit that the app itself reports. */
  addCommit(hash: unknown): void {
    if (typeof hash !== "string" || !/^[\da-f]{7,64}$/.test(hash) || this.commits.size === maxCommits) return
    // Through a buffer, since a slice would keep the whole of the command's output in memory.
    this.commits.add(Buffer.from(hash).toString())
  }

  /** The footprint, unless nothing at all is known. */
  footprint(cwd: string | undefined, branch: string | undefined): Footprint | undefined {
    const files = [...new Set(Array.from(this.files, (path) => withoutDotFolder(relativeTo(cwd, path))))]
    const commands = mostVaried([...this.commands], maxCommands)
    const commits = [...this.commits]
    const place = { ...(branch && branch !== "HEAD" && { branch }), ...(cwd && { cwd }) }
    const errors = [...this.errors.all]
    const isEmpty = [files, commands, commits, errors, Object.keys(place)].every(({ length }) => length === 0)
    return isEmpty ? undefined : { files, commands, commits, ...(errors.length > 0 && { errors }), ...place }
  }

  private addFile(given: unknown): void {
    const path = textOf(given)
    if (path !== undefined && path.length <= maxPathLength && this.files.size < maxFiles) this.files.add(path)
  }

  private addCommand(command: string): void {
    if (command !== "") this.commands.add(shortened(command))
    // Thinned out now and then, so that memory does not follow the length of the session.
    if (this.commands.size > 4 * maxCommands) this.commands = new Set(mostVaried([...this.commands], maxCommands))
  }
}
