// `forkleaf run`, with small programs in the place of a coding agent.
import { once } from "node:events"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { read, repository } from "../../packages/git-layer/test/support.ts"
import { slow } from "../support/effort.ts"
import { bin } from "../support/sandbox.ts"

const worker = async () => {
  const box = repository()
  const json = (args, stdin?) => box.json(args, { cwd: box.repo, stdin })
  const { id, worktree } = await json(["start", "--goal", "Tidy up; $(touch pwned)", "--name", "w"])
  const start = (...command) => {
    const words = command[0]?.startsWith("--") ? command : ["--", ...command]
    return box.startNode([bin, "--json", "run", "w", ...words], { cwd: box.repo })
  }
  const run = async (...command) => {
    const { stdout, ...rest } = await start(...command).done
    return { ...rest, ...JSON.parse(stdout) }
  }
  const status = async () => (await json(["agents"])).agents[0]
  return { ...box, id, worktree, json, start, run, status }
}

it("gives a program its goal, then its whole context or the unanswered messages, and records its output and its work", async () => {
  const { id, worktree, run, json, status } = await worker()
  const script = 'cat > task.txt; echo "$FORKLEAF_AGENT $1"; echo progress >&2'
  expect(await run("sh", "-c", script, "sh", "--json $HOME")).toMatchObject({
    code: 0,
    exitCode: 0,
    answer: `${id} --json $HOME`,
    paths: ["task.txt"],
    stderr: expect.stringContaining("progress"),
  })
  expect(read(worktree, "task.txt")).toBe("Tidy up; $(touch pwned)")
  for (const text of ["one", "two"]) await json(["append", "w"], text)
  const { answer, commit } = await run("--unanswered", "--", "sh", "-c", "cat /dev/stdin > /dev/stdout")
  expect(answer).toBe("one\n\ntwo")
  expect((await run("--message", "--three")).answer).toBe("--three")
  expect((await run("cat")).answer).toMatch(/^# Goal\n\nTidy up.*# Assistant.*# User\n\none\n.*--three$/s)
  expect(await status()).toMatchObject({
    work: commit,
    state: "answered",
    uncommitted: [],
    untransferred: ["task.txt"],
  })
})

it("counts the program's own commits as its work", async () => {
  const { run } = await worker()
  const script =
    "echo b > b.txt; git add b.txt; git -c user.name=n -c user.email=n@example.com commit -qm b; echo c > c.txt"
  expect(await run("sh", "-c", script)).toMatchObject({ code: 0, answer: "", paths: ["b.txt", "c.txt"] })
})

it("commits a failed program's work, and records no answer", async () => {
  const { run, status } = await worker()
  const failed = { code: 1, exitCode: 3, answer: null, paths: ["b.txt"] }
  expect(await run("sh", "-c", "echo b > b.txt; echo half; exit 3")).toMatchObject(failed)
  expect(await status()).toMatchObject({
    state: "failed",
    uncommitted: [],
    untransferred: ["b.txt"],
    run: { exitCode: 3, failure: expect.stringContaining("half") },
  })
  expect(await run("no-such-program")).toMatchObject({ code: 1, error: { _tag: "ProgramNotStarted" } })
})

it("Ctrl-C ends the program and what it started, and loses nothing", slow, async () => {
  const { start, run, status, worktree, forkleaf, repo } = await worker()
  const script =
    'trap "echo saved > saved.txt; exit 0" INT; echo b > b.txt; (sleep 20; touch late.txt) & echo $! >&2; wait'
  const { child, done } = start("sh", "-c", script)
  const background = Number(await once(child.stderr, "data"))
  expect(await run("true")).toMatchObject({ code: 1, error: { message: expect.stringContaining("is being run") } })
  expect((await forkleaf(["retire", "w"], { cwd: repo })).stderr).toContain("is being run")
  child.kill("SIGINT")
  const { code, stdout } = await done
  expect([code, JSON.parse(stdout)]).toMatchObject([1, { answer: null, paths: ["b.txt", "saved.txt"] }])
  expect(await status()).toMatchObject({ state: "failed", uncommitted: [] })
  const isAlive = existsSync(`/proc/${background}`) && !read("/proc", `${background}/stat`).includes(") Z ")
  expect([isAlive, existsSync(join(worktree, "late.txt"))]).toEqual([false, false])
})

it("compact takes its summary from standard input, and retire --recursive takes the children along", slow, async () => {
  const { json } = await worker()
  for (const text of ["one", "two"]) await json(["append", "w"], text)
  await json(["compact", "w", "--keep", "1"], "Counted to one.")
  expect(await json(["context", "w"])).toMatchObject({
    summaries: [{ text: "Counted to one." }],
    transcript: [{ text: "two" }],
  })
  const child = await json(["fork", "w", "--goal", "Feed the otters"])
  expect(await json(["retire", "w", "--recursive"])).toMatchObject({ descendants: [child.id] })
  expect((await json(["search", "otters"])).hits).toMatchObject([{ sessionId: child.id }])
})
