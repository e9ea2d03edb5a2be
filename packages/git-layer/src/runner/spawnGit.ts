import { type ChildProcess, spawn } from "node:child_process"
import { existsSync } from "node:fs"
import { constants, devNull } from "node:os"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { GitErrorReason } from "../GitError.ts"
import type { Finished, GitCommand } from "./command.ts"

type Env = Readonly<Record<string, string | undefined>>

/** Variables that would point git at another repository, or change what a path or a diff means. */
const CLEARED = new Set(
  `DIR WORK_TREE IMPLICIT_WORK_TREE COMMON_DIR INDEX_FILE PREFIX INTERNAL_SUPER_PREFIX NAMESPACE CONFIG
   OBJECT_DIRECTORY ALTERNATE_OBJECT_DIRECTORIES QUARANTINE_PATH GRAFT_FILE SHALLOW_FILE REPLACE_REF_BASE
   LITERAL_PATHSPECS GLOB_PATHSPECS NOGLOB_PATHSPECS ICASE_PATHSPECS ATTR_SOURCE EXTERNAL_DIFF DIFF_OPTS`
    .split(/\s+/)
    .map((name) => `GIT_${name}`),
)

const PINNED_ENV = { GIT_TERMINAL_PROMPT: "0", GIT_EDITOR: ":", GIT_OPTIONAL_LOCKS: "0", LANGUAGE: "C" }

/** The events of githooks(5) that happen in a local repository. */
const HOOK_EVENTS =
  `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg
   post-commit pre-rebase post-checkout post-merge pre-push post-rewrite reference-transaction pre-auto-gc
   post-index-change`.split(/\s+/)

/** Settings by which a user's configuration could change a result, or run a program of its own. */
const PINNED_CONFIG = Object.entries({
  "core.hooksPath": devNull,
  ...Object.fromEntries(HOOK_EVENTS.map((event) => [`hook.${event}.enabled`, "false"])),
  "core.fsmonitor": "false",
  "core.ignoreStat": "false",
  "commit.gpgSign": "false",
  "tag.gpgSign": "false",
  "merge.default": "text",
  "merge.conflictStyle": "merge",
  "merge.renames": "true",
  "merge.directoryRenames": "conflict",
  "merge.renormalize": "false",
  "submodule.recurse": "false",
  "i18n.commitEncoding": "UTF-8",
  "i18n.logOutputEncoding": "UTF-8",
}).flatMap(([key, value]) => ["-c", `${key}=${value}`])

const environmentOf = (inherited: Env, command: GitCommand): Env => ({
  ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !CLEARED.has(name))),
  ...PINNED_ENV,
  ...command.env,
})

const whyNotStarted = (code: string, cwd: string): string => {
  if (code === "EACCES") return "permission was denied. Check who owns the folder"
  if (code === "ENOTDIR" || !existsSync(cwd)) return "there is no such folder. Check the path"
  if (code === "ENOENT") return "it is not on the PATH. Install git 2.38 or later"
  return `the system refused it (${code})`
}

const couldNotStart = (error: unknown, { cwd }: GitCommand): Effect.Effect<never, GitErrorReason> => {
  const code = String(Predicate.hasProperty(error, "code") ? error.code : error)
  return Effect.fail({ _tag: "CouldNotStart", detail: whyNotStarted(code, cwd), code })
}

/** Asks first, because git removes its lock files on SIGTERM, and waits until the process is gone. */
const stop = (child: ChildProcess): Effect.Effect<void> =>
  Effect.callback((resume) => {
    // A filter that git started may outlive it and hold these open.
    for (const pipe of child.stdio) pipe?.destroy()
    if (child.pid === undefined || !child.kill("SIGTERM")) return resume(Effect.void)
    const insist = setTimeout(() => child.kill("SIGKILL"), 2000)
    child.once("exit", () => {
      clearTimeout(insist)
      resume(Effect.void)
    })
  })

// Not ChildProcessSpawner: its streams cost a further millisecond a process, a fifth of a short git command.
export const spawnGit = (command: GitCommand, inherited: Env): Effect.Effect<Finished, GitErrorReason> =>
  Effect.callback((resume) => {
    try {
      const env = environmentOf(inherited, command)
      const args = command.hooks ? command.args : [...PINNED_CONFIG, ...command.args]
      const child = spawn("git", args, { cwd: command.cwd, env, windowsHide: true })
      const stdout: Array<Buffer> = []
      const stderr: Array<Buffer> = []
      child.on("error", (error) => resume(couldNotStart(error, command)))
      child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk))
      child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk))
      // When git exits without reading its input, the exit code tells the story.
      child.stdin.on("error", () => {}).end(command.stdin)
      child.on("close", (code, signal) => {
        const exitCode = code ?? 128 + constants.signals[signal ?? "SIGKILL"]
        resume(Effect.succeed({ exitCode, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() }))
      })
      return stop(child)
    } catch (error) {
      // Node throws at once for a working folder that is a file.
      return resume(couldNotStart(error, command))
    }
  })
