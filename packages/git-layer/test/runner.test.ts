import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, vi } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { catchGitOp, type GitCommand, GitRunner, type GitRunnerOptions, RecordingGitRunner } from "forkleaf/git-layer"
import { repository } from "./support.ts"

const step = <const Op extends string>(op: Op, command: GitCommand) => GitRunner.use((git) => git.run(op, command))
const real = (command: GitCommand, options: GitRunnerOptions) =>
  Effect.provide(step("try", command), GitRunner.layerWith(options))
const failure = (...args: Parameters<typeof real>) => Effect.runPromise(Effect.flip(real(...args)))

describe("the real runner", () => {
  it("passes bytes in and out, with no shell", async () => {
    const { repo: cwd, env } = repository()
    const stdin = Buffer.from([0, 255, 13, 10])
    const id = await Effect.runPromise(real({ cwd, args: ["hash-object", "-w", "--stdin"], stdin }, { env }))
    const args = ["cat-file", "blob", Buffer.from(id.stdout).toString().trim()]
    expect(await Effect.runPromise(real({ cwd, args }, { env }))).toEqual({ exitCode: 0, stdout: stdin })
    const quoted = await Effect.runPromise(real({ cwd, args: ["rev-parse", "--sq-quote", "$HOME; *"] }, { env }))
    expect(Buffer.from(quoted.stdout).toString()).toBe(" '$HOME; *'\n")
  })

  it("fails with the op, the command and git's words, unless the exit code is an answer", async () => {
    const { repo: cwd, env } = repository()
    const args = ["rev-parse", "--verify", "nothing"]
    const error = await failure({ cwd, args }, { env })
    expect(error).toMatchObject({
      _tag: "GitError",
      op: "try",
      args,
      cwd,
      reason: { _tag: "NonZeroExit", exitCode: 128 },
    })
    expect(error.message).toContain("Needed a single revision")
    expect((await Effect.runPromise(real({ cwd, args, okExitCodes: [128] }, { env }))).exitCode).toBe(128)
  })

  it("says why git could not start", async () => {
    const { repo, home, env } = repository()
    const cases = [
      [repo, "version", { PATH: home }, "not on the PATH"],
      [join(home, "gone"), "version", env, "no such folder"],
      [join(repo, "a.txt"), "version", env, "no such folder"],
    ] as const
    for (const [cwd, arg, given, words] of cases) {
      const error = await failure({ cwd, args: [arg] }, { env: given })
      expect([error.reason._tag, error.message]).toEqual(["CouldNotStart", expect.stringContaining(words)])
    }
    expect((await failure({ cwd: repo, args: ["a\0b"] }, { env })).reason._tag).toBe("InvalidInput")
  })

  it("runs no hook and signs nothing", async () => {
    const { repo: cwd, env, git } = repository()
    writeFileSync(join(cwd, ".git/hooks/pre-commit"), "#!/bin/sh\nexit 1\n", { mode: 0o755 })
    git("config", "commit.gpgSign", "true")
    const args = ["-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", "Unhindered"]
    await Effect.runPromise(real({ cwd, args }, { env }))
    expect(git("log", "-1", "--format=%s")).toBe("Unhindered")
  })

  /** A `git` that notes its process id and then hangs. */
  const hanging = () => {
    const { home, env } = repository()
    const pidFile = join(home, "pid")
    writeFileSync(join(home, "git"), `#!/bin/sh\necho $$ > pid.new && mv pid.new pid\nexec sleep 60\n`, { mode: 0o755 })
    return { command: { cwd: home, args: [] }, env: { PATH: `${home}:${env.PATH}` }, pidFile }
  }

  it("times out", async () => {
    const { command, env } = hanging()
    const error = await failure(command, { env, timeout: 50 })
    expect([error.reason, error.message]).toEqual([
      { _tag: "TimedOut", afterMillis: 50 },
      expect.stringContaining("50 ms"),
    ])
  })

  it("ends its child when it is interrupted", async () => {
    const { command, env, pidFile } = hanging()
    const fiber = Effect.runFork(real(command, { env }))
    await vi.waitUntil(() => existsSync(pidFile), 30_000)
    await Effect.runPromise(Fiber.interrupt(fiber))
    expect(() => process.kill(Number(readFileSync(pidFile, "utf8")), 0)).toThrow("ESRCH")
  })
})

describe("the recording runner", () => {
  const command = { cwd: "/work", args: ["status"] }

  it.effect("records calls and plays its script", () =>
    Effect.gen(function* () {
      expect(Buffer.from((yield* step("a", command)).stdout).toString()).toBe("out")
      expect((yield* Effect.flip(step("b", command))).reason).toEqual({
        _tag: "NonZeroExit",
        exitCode: 2,
        stderr: "no",
      })
      expect((yield* Effect.flip(step("c", command))).reason._tag).toBe("TimedOut")
      expect((yield* step("d", command)).exitCode).toBe(0)
      expect(yield* (yield* RecordingGitRunner).calls).toEqual(["a", "b", "c", "d"].map((op) => ({ op, ...command })))
    }).pipe(
      Effect.provide(
        RecordingGitRunner.layer([
          { stdout: "out" },
          { exitCode: 2, stderr: "no" },
          { _tag: "TimedOut", afterMillis: 1 },
        ]),
      ),
    ),
  )

  it.effect("catchGitOp handles its own op and no other", () =>
    Effect.gen(function* () {
      const attempt = (op: "a" | "b") => step(op, command).pipe(catchGitOp("a", (error) => Effect.succeed(error.op)))
      expect(yield* attempt("a")).toBe("a")
      expect((yield* Effect.flip(attempt("b"))).op).toBe("b")
    }).pipe(Effect.provide(RecordingGitRunner.layer(() => ({ exitCode: 1 })))),
  )
})
