// Workers that are many, loud, suspended or killed.
import { execFileSync } from "node:child_process"
import { once } from "node:events"
import { existsSync, readdirSync, statSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { expect, it, vi } from "vitest"
import { read, write } from "../../packages/git-layer/test/support.ts"
import { bin } from "../support/sandbox.ts"
import { shop } from "./workers.ts"

const until = (isSo: () => unknown) => vi.waitUntil(isSo, { timeout: 60_000, interval: 50 })

/** It says its number, and waits for the file `go` in the home folder. */
const WAITS = 'echo $$ >&2; while [ -d "$HOME" ] && [ ! -f "$HOME/go" ]; do sleep 0.1; done; echo b > b.txt; echo Done'

const waitingWorker = async () => {
  const box = shop()
  const run = box.start(["run", "--new", "g", "--name", "w", "--", "sh", "-c", WAITS])
  const pid = Number(await once(run.child.stderr, "data"))
  const state = async () => (await box.json(["agents"])).agents[0].state
  return { ...box, run, pid, state, go: () => write(box.home, { go: "" }) }
}

it("twenty runs at once get twenty names and twenty worktrees", async () => {
  const { json } = shop()
  const ran = await Promise.all(Array.from({ length: 20 }, () => json(["run", "--new", "Count", "--", "pwd"])))
  expect([new Set(ran.map(({ name }) => name)).size, new Set(ran.map(({ answer }) => answer)).size]).toEqual([20, 20])
})

it("holds its agent while it is suspended, however long, and logs can follow it", async () => {
  const { run, repo, forkleaf, start, state, go } = await waitingWorker()
  run.child.kill("SIGSTOP")
  const locks = join(repo, ".git/forkleaf/locks")
  for (const claim of readdirSync(locks)) utimesSync(join(locks, claim), new Date(), new Date(Date.now() - 60_000))
  for (const args of [
    ["run", "w"],
    ["transfer", "w", "--retire"],
  ])
    expect((await forkleaf(args)).stderr).toContain("is being run")
  expect(await state()).toBe("running")
  const following = start(["logs", "w", "--follow"])
  await once(following.child.stdout, "data")
  run.child.kill("SIGCONT")
  go()
  expect((await following.done).stdout).toMatch(/^\d+\nDone\n$/)
  expect([(await run.done).code, await state()]).toEqual([0, "answered"])
})

it("a program that outlives its run holds the agent, which has failed once that ends", async () => {
  const { run, pid, forkleaf, json, state, go } = await waitingWorker()
  run.child.kill("SIGKILL")
  await run.done
  for (const command of ["run", "retire"]) expect((await forkleaf([command, "w"])).stderr).toContain(`process ${pid}`)
  expect(await state()).toBe("running")
  go()
  await until(async () => (await state()) === "failed")
  expect(await json(["run", "w"])).toMatchObject({ answer: "Done", paths: ["b.txt"] })
})

it("a forced retirement ends the program", async () => {
  const { run, pid, json } = await waitingWorker()
  await json(["retire", "w", "--force"])
  expect([(await run.done).code, existsSync(`/proc/${pid}`)]).toEqual([1, false])
})

it("a kill at any moment leaves a true state, and the next run goes on", async () => {
  const { start, json } = shop()
  const work = ["--", "sh", "-c", "echo b >> b.txt; echo Done"]
  const began = Date.now()
  await json(["run", "--new", "g", ...work])
  const [whole, kills] = [Date.now() - began, Number(process.env.FORKLEAF_KILLS ?? 16)]
  for (let kill = 0; kill < kills; kill++) {
    const name = `w${kill}`
    const { child, done } = start(["run", "--new", "g", "--name", name, ...work])
    await setTimeout(whole * (0.3 + (0.7 * kill) / kills))
    child.kill("SIGKILL")
    await done
    const find = async () => (await json(["agents"])).agents.find((agent) => agent.name === name)
    await until(async () => (await find())?.state !== "running")
    const agent = await find()
    if (agent?.state === "new") expect([...agent.uncommitted, ...agent.untransferred]).toEqual([])
    if (agent?.state === "answered") expect(agent).toMatchObject({ answer: "Done", untransferred: ["b.txt"] })
    await json(["run", ...(agent ? [name] : ["--new", "g", "--name", name]), ...work])
    expect(await find()).toMatchObject({ state: "answered", uncommitted: [], untransferred: ["b.txt"] })
  }
})

it("keeps the end of a long output, in a small log", async () => {
  const { json, repo } = shop()
  const { id, answer } = await json(["run", "--new", "g", "--", "sh", "-c", "yes | head -c 50000000; echo END"])
  expect(answer).toMatch(/^\[The first \d+ bytes of this answer were dropped\.\]\n[y\n]{99000,200000}END$/)
  const folder = join(repo, ".git/forkleaf/runs", id)
  expect(readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)).toBeLessThan(1_010_000)
  expect((await json(["logs", id])).text).toMatch(/^\[49500000 bytes were dropped here\.\]\n[y\n]{500000}END\n$/)
})

it("a server that a worker leaves running goes on, even if it talks", async () => {
  const { json, home, forkleaf } = shop()
  const server =
    '(while [ -d "$HOME" ] && [ ! -f "$HOME/go" ]; do sleep 0.1; done; echo up && echo up >&2 && touch "$HOME/lived") &'
  expect(await json(["run", "--new", "g", "--", "sh", "-c", `${server} echo Started`])).toMatchObject({
    answer: "Started",
  })
  expect((await forkleaf(["run", "--new", "g", "--", "sh", "-c", server])).stderr).toContain("printed no answer")
  write(home, { go: "" })
  await until(() => existsSync(join(home, "lived")))
})

const hasScript = process.platform === "linux" && existsSync("/usr/bin/script")

it.runIf(hasScript)("--tty gives the program a real terminal, and commits its work", async () => {
  const { repo, home, env, json } = shop()
  write(home, {
    "ask.sh": '[ -t 0 ] && [ -t 1 ] && read -r line < /dev/tty && echo "$line $(cat "$FORKLEAF_PROMPT")" > said',
  })
  const command = `${process.execPath} ${bin} run --new Ask --tty -- sh ${home}/ask.sh`
  execFileSync("script", ["-qec", command, "/dev/null"], { cwd: repo, env, input: "typed\n" })
  await json(["transfer", "ask", "--retire"])
  expect(read(repo, "said")).toBe("typed Ask\n")
})
