// The coding agents that `app` stands for. Each may edit its worktree, and is allowed nothing more.
import { randomUUID } from "node:crypto"

export const appNames = ["claude", "codex"] as const

/** A coding agent whose command forkleaf knows. */
export type AppName = (typeof appNames)[number]

export type Command = readonly [string, ...ReadonlyArray<string>]

interface Request {
  /** The user's own arguments. */
  readonly args: ReadonlyArray<string>
  /** The app's session to go on with. */
  readonly session: string | undefined
  /** In a terminal, standard input is the person's, so the prompt is an argument. */
  readonly inTerminal: { readonly prompt: string } | undefined
}

export interface Invocation {
  readonly command: Command
  /** The id of the app's session, given the start of what it printed. */
  readonly sessionIn: (printed: string) => string | undefined
}

const claude = ({ args, session, inTerminal }: Request): Invocation => {
  const id = session ?? randomUUID()
  const flags = ["--permission-mode", "acceptEdits", session ? "--resume" : "--session-id", id, ...args]
  const command: Command = inTerminal ? ["claude", ...flags, "--", inTerminal.prompt] : ["claude", "-p", ...flags]
  return { command, sessionIn: () => id }
}

/** By itself, this sandbox lets Codex write to the temporary folders too. */
const CODEX_SANDBOX = [
  ["--sandbox", "workspace-write"],
  ["-c", "sandbox_workspace_write.exclude_slash_tmp=true"],
  ["-c", "sandbox_workspace_write.exclude_tmpdir_env_var=true"],
].flat()

const codex = ({ args, session, inTerminal }: Request): Invocation => {
  const flags = [...CODEX_SANDBOX, ...args, ...(session ? ["resume", session] : [])]
  return {
    command: inTerminal ? ["codex", ...flags, "--", inTerminal.prompt] : ["codex", "exec", ...flags, "-"],
    sessionIn: (printed) => /(?:session id: |"thread_id":")([\da-f][\da-f-]{35})/.exec(printed)?.[1] ?? session,
  }
}

export const apps: Readonly<Record<AppName, (request: Request) => Invocation>> = { claude, codex }

/** These apps take a prompt that starts with `/` or `!` for a command of their own. */
export const asPlainPrompt = (text: string): string => (/^\s*[/!]/.test(text) ? `Task: ${text}` : text)
