import { spawn } from "node:child_process"
import { once } from "node:events"
import { readdirSync } from "node:fs"
import { setTimeout } from "node:timers/promises"
import { expect, it } from "vitest"
import { family, say } from "../../packages/git-layer/test/support.ts"
import { root as checkout } from "../support/sandbox.ts"

const times = <A>(count: number, each: (index: number) => A) => Array.from({ length: count }, (_, index) => each(index))

it("16 forks at once all succeed, and 8 processes appending lose no entry", async () => {
  const { agents, root, repo, json, status } = await family()
  const forks = times(16, () => json(["fork", "root", "--goal", "g"], { cwd: repo }))
  const appends = times(8, async (writer) => {
    for (const turn of [0, 1]) await json(["append", "root", "--all"], { cwd: repo, stdin: `${writer}.${turn}` })
  })
  await Promise.all([...forks, ...appends])
  const { transcript } = await agents.context(root.id)
  expect(transcript.map(({ seq }) => seq)).toEqual(times(17, (index) => index + 1))
  expect(new Set(await agents.words(root.id)).size).toBe(17)
  expect([(await agents.list()).length, await agents.audit(), status(root.worktree)]).toEqual([17, [], ""])
})

/** Forks, works, transfers and removes for ever. It prints a dot as it starts each git that writes, and each file once transferred. */
const HARNESS = `
  import { writeFileSync, writeSync } from "node:fs"
  import * as Effect from "effect/Effect"
  import { Agents, GitRunner } from "forkleaf/git-layer"
  const work = Effect.gen(function* () {
    const agents = yield* Agents
    for (;;) {
      const { id, worktree } = yield* agents.fork("root", { goal: "g" })
      const file = "work-" + id.slice(-8)
      writeFileSync(worktree + "/" + file, file)
      yield* agents.append(id, { kind: "message", sender: "user", text: id }, { all: true })
      yield* agents.transfer(id)
      writeSync(1, file)
      yield* agents.remove(id)
    }
  })
  const announcing = GitRunner.useSync((git) => ({
    run: (op, command) => Effect.suspend(() => {
      if (op !== "read" && op !== "open repository") writeSync(1, ".")
      return git.run(op, command)
    }),
  }))
  await work.pipe(
    Effect.provide(Agents.layer({ repo: process.argv[1] })),
    Effect.provideServiceEffect(GitRunner, announcing),
    Effect.provide(GitRunner.layer),
    Effect.runPromise,
  )
`

const WRITES_IN_A_LIFE = 19

it("after kill -9 at any moment, the next command works and nothing is undone", async () => {
  const { agents, root, repo, env, git, tree, status } = await family()
  for (let round = 0; round < Number(process.env.FORKLEAF_KILLS ?? 10); round++) {
    const harness = spawn(process.execPath, ["--input-type=module", "-e", HARNESS, repo], {
      cwd: checkout,
      env,
      detached: true,
    })
    const closed = once(harness, "close")
    let [stdout, stderr] = ["", ""]
    harness.stdout.on("data", (chunk) => (stdout += chunk))
    harness.stderr.on("data", (chunk) => (stderr += chunk))
    // Counting writes spreads the kills over every step, however busy the machine is.
    const writes = 1 + ((round * 7 + 1) % WRITES_IN_A_LIFE)
    while (stdout.split(".").length <= writes && harness.exitCode === null)
      await Promise.race([once(harness.stdout, "data"), closed])
    await setTimeout((round * 5) % 9)
    expect(stderr).toBe("")
    // In turns, its git dies with it and lives on.
    process.kill(round % 2 === 0 ? -harness.pid! : harness.pid!, "SIGKILL")
    await closed

    const { commit, path } = await agents.append(root.id, say("the next command"), { all: true })
    expect(git("diff", "--name-only", `${commit}~`, commit)).toBe(path)
    expect(git("log", "-1", "--format=%s", root.branch), "no work is undone").not.toMatch(/^work \[/)
    expect(tree(root.branch)).toEqual(expect.arrayContaining(stdout.split(".").filter(Boolean)))
    expect([await agents.audit(), status(root.worktree)]).toEqual([[], ""])
    const live = await agents.list()
    expect(readdirSync(`${repo}.agents`).toSorted()).toEqual(live.map(({ id }) => id))
    for (const { id } of live.slice(1)) {
      expect(await agents.context(id)).not.toMatchObject({ transcript: [{ text: "for the root" }] })
      await agents.append(id, say("and here"), { all: true })
      await agents.transfer(id)
      await agents.remove(id)
    }
  }
  git("fsck", "--no-dangling")
})
