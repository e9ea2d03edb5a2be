// From nothing to landed: `run --new`, `--with`, `logs`, `agents` and `transfer --retire`.
import { existsSync, readdirSync, statSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { read, write } from "../../packages/git-layer/test/support.ts"
import { slow } from "../support/effort.ts"
import { shop } from "./workers.ts"

it("takes a task from nothing to landed in two commands, and leaves nothing of its run", async () => {
  const { json, repo, git } = shop()
  const ran = await json(["run", "--new", "Cache the tax table", "--", "sh", "-c", "cat > goal.txt; echo Cached."])
  expect(ran).toMatchObject({ name: "cache-tax-table", answer: "Cached.", paths: ["goal.txt"], leftOut: [] })
  const folder = join(repo, ".git/forkleaf/runs", ran.id)
  const modes = [folder, ...readdirSync(folder).map((name) => join(folder, name))].map(
    (path) => statSync(path).mode & 0o77,
  )
  expect(new Set(modes)).toEqual(new Set([0]))

  expect(await json(["transfer", ran.name, "--retire"])).toMatchObject({ paths: ["goal.txt"], retired: { id: ran.id } })
  expect([read(repo, "goal.txt"), git("branch"), existsSync(folder)]).toEqual(["Cache the tax table", "* main", false])
  expect((await json(["run", "--new", "Cache the tax table", "--", "true"])).name).toBe("cache-tax-table-2")
})

it("says that the conversation was added, also where the work went on after the last entry", slow, async () => {
  const { json, git } = shop()
  const { id } = await json(["run", "--new", "Count the jars", "--", "echo", "Nine."])
  const { worktree } = (await json(["agents"])).agents[0]
  git("-C", worktree, "commit", "--allow-empty", "-qm", "By hand")
  expect((await json(["transfer", id, "--retire"])).retired.status).toBe("added")
})

it("says that a worker failed, and why, without obeying its escape codes", slow, async () => {
  const { forkleaf, json } = shop()
  const script = String.raw`printf '\033]0;title\007\033[2Jhalf\n' >&2; echo "Credit is too low"; exit 3`
  const run = await forkleaf(["run", "--new", "g", "--name", "w", "--", "sh", "-c", script])
  expect([run.code, run.stderr]).toEqual([1, expect.stringMatching(/^half\nCredit is too low\n.*exit code 3/)])
  expect((await forkleaf(["agents"])).stdout).toMatch(/^w +failed +\ds +The program failed with exit code 3\. \w/)
  expect((await forkleaf(["logs", "w"])).stdout.split("\n").sort()).toEqual(["", "Credit is too low", "half"])
  expect(await json(["logs", "w"])).toEqual({ text: expect.stringContaining("\u001b[2J"), exitCode: 3 })
  await json(["append", "w", "--model", "m"], '[{ "type": "text", "text": "Done by hand.\\nMore." }]')
  expect((await json(["agents"])).agents).toMatchObject([{ state: "answered", answer: "Done by hand." }])
})

it("leaves no agent behind if the run cannot begin", slow, async () => {
  const { forkleaf, json, git, repo } = shop()
  await json(["start", "--goal", "g", "--name", "taken"])
  const before = [git("for-each-ref"), readdirSync(`${repo}.agents`)]
  for (const [tag, ...args] of [
    ["ProgramNotStarted", "--", "./no-such-program"],
    ["InvalidRequest", "--name", "taken", "--", "true"],
    ["UsageError", "--name", "-x", "--", "true"],
    ["AgentNotFound", "--parent", "nobody", "--", "true"],
    ["UsageError"],
  ])
    expect(JSON.parse((await forkleaf(["--json", "run", "--new", "g", ...args])).stdout).error._tag).toBe(tag)
  expect((await forkleaf(["run", "taken", "--message", "Hello"])).stderr).toContain("has not been run on this machine")
  expect([git("for-each-ref"), readdirSync(`${repo}.agents`)]).toEqual(before)
})

it("never commits what belongs to this machine, even if the worker does, and still lands the rest", slow, async () => {
  const { json, repo, tree, home } = shop({ ".gitignore": ".env\n", ".worktreeinclude": ".env\n" })
  write(repo, { ".env": "KEY=quince" })
  const script = `: > .gitignore; ln -s ${home} out; ln -s ../.. up; ln -s .gitignore inside; git clone -q ${repo} lib
    git add -A 2> /dev/null; git -c user.name=n -c user.email=n@example.com commit -qm All; ln -s /etc later; echo Done`
  const { leftOut, id } = await json(["run", "--new", "g", "--", "sh", "-c", script])
  expect(leftOut.sort()).toEqual([".env", "later", "lib", "out", "up"])
  expect(await json(["transfer", id, "--retire"])).toMatchObject({ retired: { id } })
  expect(tree("main")).toEqual([".gitignore", ".worktreeinclude", "inside"])
  expect(await json(["run", "--new", "g", "--", "sh", "-c", "git init -q empty; echo b > b"])).toMatchObject({
    paths: ["b"],
    leftOut: ["empty"],
  })
})

it("gives an app its prompt as text, resumes its session, and finds the task once", slow, async () => {
  const { json, home, install } = shop()
  install(
    "claude",
    `const fs = require("fs"), args = process.argv.slice(2), prompt = fs.readFileSync(0, "utf8"), sessionId = args[4]
    const line = (type, content) => JSON.stringify({ type, sessionId, uuid: String(Math.random()), cwd: process.cwd(),
      timestamp: new Date().toISOString(), message: { role: type, content } }) + "\\n"
    const folder = ${JSON.stringify(join(home, ".claude/projects/p"))}
    fs.mkdirSync(folder, { recursive: true })
    fs.appendFileSync(folder + "/" + sessionId + ".jsonl", line("user", prompt) + line("assistant", "Saw a heron."))
    console.log(JSON.stringify({ args, prompt }))`,
  )
  const first = await json(["run", "--new", "/clear the --otters", "--with", "claude", "--", "--model", "small"])
  const { args, prompt } = JSON.parse(first.answer)
  expect(args).toEqual([
    "-p",
    "--permission-mode",
    "acceptEdits",
    "--session-id",
    expect.any(String),
    "--model",
    "small",
  ])
  expect(prompt).toBe("Task: /clear the --otters")
  const second = await json(["run", first.name, "--message", "$(and) more"])
  expect(JSON.parse(second.answer)).toEqual({ args: args.with(3, "--resume"), prompt: "$(and) more" })

  await json(["retire", first.name])
  expect(await json(["sync"])).toMatchObject({ added: 1 })
  expect((await json(["search", "otters"])).hits).toMatchObject([{ sessionId: first.id }])
  expect((await json(["search", "heron"])).hits).toMatchObject([{ sessionId: args[4] }])
  await json(["forget", first.id])
  expect((await json(["search", "heron"])).hits).toEqual([])
})
