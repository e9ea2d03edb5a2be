// A task from nothing to landed, as whole processes, beside the same job in plain git. And a worker that prints 1 GB.
import { execFileSync } from "node:child_process"
import { randomBytes } from "node:crypto"
import { mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { bin, median, peakMegabytes, report, scratch, time } from "./support.mjs"

const home = scratch()
const repo = join(home, "shop")
const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" }
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, stdio: "pipe" })
const forkleaf = (...args) => run(repo, process.execPath, bin, ...args)

mkdirSync(repo)
run(repo, "git", "config", "--global", "user.name", "Bench")
run(repo, "git", "config", "--global", "user.email", "bench@example.com")
run(repo, "git", "init", "-q", "--initial-branch=main")
for (let file = 0; file < 50; file++) writeFileSync(join(repo, `${file}.ts`), randomBytes(1024).toString("hex"))
run(repo, "git", "add", "--all")
run(repo, "git", "commit", "-qm", "Begin")

const worker = (name) => ["sh", "-c", `echo 1 > ${name}.txt; echo Done.`]

const withForkleaf = (name) => {
  forkleaf("run", "--new", "Write a file", "--name", name, "--", ...worker(name))
  forkleaf("transfer", name, "--retire")
}

const withGit = (name) => {
  const worktree = join(home, name)
  run(repo, process.execPath, "-e", "0")
  run(repo, "git", "worktree", "add", "-q", "-b", name, worktree)
  run(worktree, ...worker(name))
  run(worktree, "git", "add", "--all")
  run(worktree, "git", "commit", "-qm", "Write a file")
  run(repo, process.execPath, "-e", "0")
  run(repo, "git", "merge", "-q", name)
  run(repo, "git", "worktree", "remove", worktree)
}

// The first run makes the store and the code cache.
withForkleaf("first")
const [ours, plain] = [[], []]
for (let round = 0; round < 15; round++) {
  ours.push(await time(() => withForkleaf(`ours${round}`)))
  plain.push(await time(() => withGit(`plain${round}`)))
}
const detail = `${median(ours).toFixed(0)} ms / ${median(plain).toFixed(0)} ms`
report("run --new and transfer --retire / plain git and two node -e 0", median(ours) / median(plain), {
  atMost: 4,
  detail,
})

const loud = ["sh", "-c", "yes 'a line of output' | head -c 1000000000"]
const peak = peakMegabytes([bin, "--repo", repo, "run", "--new", "Shout", "--", ...loud], { home })
report("Peak memory of a run whose worker prints 1 GB, in MB", peak, { atMost: 200 })
const runs = join(repo, ".git/forkleaf/runs")
const bytes = readdirSync(runs, { recursive: true }).reduce((sum, name) => sum + statSync(join(runs, name)).size, 0)
report("Its log, in MB", bytes / 1e6)
