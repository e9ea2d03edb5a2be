// Agents.fork beside the plain git commands that do the same job, with 2 KB entries and 50 other files.
import { execFileSync } from "node:child_process"
import { randomBytes } from "node:crypto"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as ManagedRuntime from "effect/ManagedRuntime"
import { Agents, GitRunner } from "forkleaf/git-layer"
import { median, report, scratch, time } from "./support.mjs"

const home = scratch()
const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" }
const git = (cwd, args, input) => execFileSync("git", args, { cwd, env, input, encoding: "utf8" })
git(home, ["config", "--global", "user.name", "Bench"])
git(home, ["config", "--global", "user.email", "bench@example.com"])

const data = (text) => `data ${text.length}\n${text}\n`
const file = (path) => `M 100644 inline ${path}\n${data(randomBytes(1024).toString("hex"))}`
const commit = (ref, rest, message = "bench") =>
  `commit ${ref}\ncommitter Bench <bench@example.com> 0 +0000\n${data(message)}${rest}\n`
const times = (count, each) => Array.from({ length: count }, (_, index) => each(index + 1))

/** A root with that many entries, in 20 commits. */
const prepare = async (entries) => {
  const repo = join(home, `repo-${entries}`)
  git(home, ["init", "-q", "--initial-branch=main", repo])
  git(repo, ["fast-import", "--quiet"], commit("refs/heads/main", times(50, (n) => file(`src/${n}.ts`)).join("")))
  const counter = { processes: 0 }
  const counting = Layer.effect(
    GitRunner,
    GitRunner.useSync(({ run }) => ({
      run: (op, command) => Effect.suspend(() => (counter.processes++, run(op, command))),
    })),
  ).pipe(Layer.provide(GitRunner.layerWith({ env })))
  const runtime = ManagedRuntime.make(Agents.layer({ repo }).pipe(Layer.provide(counting)))
  const call = (method, ...args) => runtime.runPromise(Agents.use((agents) => agents[method](...args)))
  const root = await call("start", { goal: "Be forked", worktree: false })
  const entriesOn = (ref, folder, from, message, merge = "") => {
    const files = times(entries, (n) => file(`${folder}messages/${String(n).padStart(3, "0")}-user.md`))
    const commits = times(20, (n) =>
      commit(ref, (n === 1 ? `from ${from}\n` : "") + merge + files.splice(0, entries / 20).join(""), message),
    )
    git(repo, ["fast-import", "--quiet"], commits.join(""))
  }
  entriesOn(
    root.record,
    ".forkleaf/",
    root.commit,
    "bench\n\nForkleaf-Work: second parent\n",
    "merge refs/heads/main\n",
  )
  // Plain git has the dialog on the parent's branch.
  entriesOn("refs/heads/plain", "", "refs/heads/main")
  // A parent usually has a worktree, in which a fork looks for uncommitted files.
  await call("checkout", root.id)

  const fork = () => call("fork", root.id, { goal: "Work" })
  const plain = (round) => {
    const worktree = `${repo}.plain/${round}`
    git(repo, ["worktree", "add", "-q", "-b", `plain-${round}`, worktree, "plain"])
    git(worktree, ["rm", "-r", "-q", "--ignore-unmatch", "--", "messages", "summary", "skills"])
    git(worktree, ["commit", "-q", "-m", "dispatch"])
  }
  const processes = async (method) => {
    counter.processes = 0
    await call(method, root.id)
    return counter.processes
  }
  return { fork, plain, processes }
}

const [small, medium, large] = [await prepare(20), await prepare(2000), await prepare(20_000)]

// The contenders take turns, so that a change in the machine's load touches them all.
const contenders = {
  fork20: small.fork,
  plain20: small.plain,
  fork20000: large.fork,
  fork2000: medium.fork,
  plain2000: medium.plain,
}
const samples = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]))
for (let round = 0; round < 15; round++) {
  for (const [name, run] of Object.entries(contenders)) samples[name].push(await time(() => run(round)))
}

const ratio = (name, a, b, target) => {
  const [first, second] = [median(samples[a]), median(samples[b])]
  report(name, first / second, { ...target, detail: `${first.toFixed(1)} ms / ${second.toFixed(1)} ms` })
}
ratio("2,000 entries: plain commands / fork", "plain2000", "fork2000", { atLeast: 10 })
ratio("20 entries: fork / plain commands", "fork20", "plain20", { atMost: 1.5 })
ratio("fork: 20,000 entries / 20 entries", "fork20000", "fork20", { atMost: 2 })

for (const method of ["context", "history"]) {
  const [few, many] = [await small.processes(method), await large.processes(method)]
  report(`${method}: git processes, 20,000 entries / 20 entries`, many / few, { atMost: 1, detail: `${many} / ${few}` })
}
