import { execFileSync, spawn } from "node:child_process"
import { mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { onTestFinished } from "vitest"

export const root = fileURLToPath(new URL("../..", import.meta.url))
export const bin = join(root, "dist/bin/forkleaf.js")

/** The folder of other people's public data (`transcripts/`, `recall/`). Tests that need it are skipped without it. */
export const dataDir = process.env.FORKLEAF_DATA

/** A folder that is removed when the current test ends. */
export const tempDir = () => {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "forkleaf-")))
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }))
  return dir
}

/** A folder for the PATH that has only these programs, so that no coding agent of this machine's is found. */
export const pathWithOnly = (...programs: Array<string>) => {
  const dir = tempDir()
  for (const program of programs)
    symlinkSync(execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).trim(), join(dir, program))
  return dir
}

interface RunOptions {
  cwd?: string
  stdin?: string | Uint8Array
  env?: Record<string, string | undefined>
}

/** A temporary home folder, and processes that see nothing of the real one. */
export const sandbox = () => {
  const home = tempDir()
  const env = { PATH: process.env.PATH ?? "", HOME: home, GIT_CONFIG_NOSYSTEM: "1" }

  const startNode = (args: ReadonlyArray<string>, options: RunOptions = {}) => {
    const child = spawn(process.execPath, args, { cwd: options.cwd ?? home, env: { ...env, ...options.env } })
    const out: Array<Buffer> = []
    const err: Array<Buffer> = []
    child.stdout.on("data", (chunk) => out.push(chunk))
    child.stderr.on("data", (chunk) => err.push(chunk))
    child.stdin.on("error", () => {}).end(options.stdin)
    const done = new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) =>
      child.on("close", (code) =>
        resolve({ code, stdout: Buffer.concat(out).toString(), stderr: Buffer.concat(err).toString() }),
      ),
    )
    return { child, done }
  }

  const forkleaf = (args: ReadonlyArray<string>, options?: RunOptions) => startNode([bin, ...args], options).done

  /** Runs the command with `--json`, expects success, and parses what it printed. */
  const json = async (args: ReadonlyArray<string>, options?: RunOptions) => {
    const { code, stdout, stderr } = await forkleaf(["--json", ...args], options)
    if (code !== 0) throw new Error(`forkleaf ${args.join(" ")} exited ${code}: ${stdout}${stderr}`)
    return JSON.parse(stdout)
  }

  return { home, env, startNode, forkleaf, json }
}
