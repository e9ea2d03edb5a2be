// A model's step, a long history, a second transfer and many agents, beside plain git, with 2 KB entries and 50 other files.
import { execFileSync } from "node:child_process"
import { randomBytes } from "node:crypto"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Layer from "effect/Layer"
import * as ManagedRuntime from "effect/ManagedRuntime"
import { Agents, GitRunner } from "forkleaf/git-layer"
import { bin, median, report, runNode, scratch, time } from "./support.mjs"

const home = scratch()
const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" }
const git = (cwd, args, input) => execFileSync("git", args, { cwd, env, input, encoding: "utf8" })
git(home, ["config", "--global", "user.name", "Bench"])
git(home, ["config", "--global", "user.email", "bench@example.com"])

const times = (count, each) => Array.from({ length: count }, (_, index) => each(index + 1))
const words = () => randomBytes(1024).toString("hex")
const data = (text) => `data ${text.length}\n${text}\n`
const commit = (ref, message, rest, time = 0) =>
  `commit ${ref}\ncommitter Bench <bench@example.com> ${time} +0000\n${data(message)}${rest}\n`
const padded = (n) => String(n).padStart(3, "0")

const call = (n) => [
  { type: "text", text: words() },
  { type: "tool_use", id: `c${n}`, name: "edit", input: {} },
]
const result = (n) => [{ type: "tool_result", tool_use_id: `c${n}`, content: words() }]

const openRepository = (name) => {
  const repo = join(home, name)
  git(home, ["init", "-q", "--initial-branch=main", repo])
  const files = times(50, (n) => `M 100644 inline src/${n}.ts\n${data(words())}`)
  git(repo, ["fast-import", "--quiet"], commit("refs/heads/main", "start", files.join("")))
  git(repo, ["reset", "-q", "--hard"])
  const runtime = ManagedRuntime.make(Agents.layer({ repo }).pipe(Layer.provide(GitRunner.layerWith({ env }))))
  return { repo, agents: (method, ...args) => runtime.runPromise(Agents.use((agents) => agents[method](...args))) }
}

/** A commit on `ref` for each of that many entries. */
const importEntries = (repo, entries, { ref, from, folder, id, trailer = "" }) => {
  const commits = times(entries, (n) => {
    const [origin, content] = n % 2 === 1 ? ["m", call(n)] : ["tool", result(n - 1)]
    const file = `M 100644 inline ${folder}messages/${padded(n)}-${origin}.json\n${data(JSON.stringify(content))}`
    const message = `transcript ${padded(n)}: ${origin} [${id}]\n${trailer}`
    return commit(ref, message, (n === 1 ? `from ${from}\n` : "") + file)
  })
  git(repo, ["fast-import", "--quiet"], commits.join(""))
}

/** A root with its entries, just as `append` writes them. */
const rootWith = async ({ repo, agents }, entries) => {
  const root = await agents("start", { goal: "Work" })
  const record = { trailer: `\nForkleaf-Work: ${git(repo, ["rev-parse", "main"])}` }
  importEntries(repo, entries, { ref: root.record, from: root.commit, folder: ".forkleaf/", id: root.id, ...record })
  return root
}

/** The worktree of a branch that has the same entries among its files. */
const plainWith = ({ repo }, entries) => {
  importEntries(repo, entries, { ref: "refs/heads/plain", from: "refs/heads/main", folder: "", id: "plain" })
  git(repo, ["worktree", "add", "-q", `${repo}.plain`, "plain"])
  return `${repo}.plain`
}

/** The contenders take turns, so that a change in the machine's load touches both. */
const compare = async (name, rounds, first, second, target) => {
  const samples = [[], []]
  for (let round = 0; round < rounds; round++) {
    for (const [index, run] of [first, second].entries()) {
      samples[index].push(await time(() => run(round)))
      run.undo?.()
    }
  }
  const [a, b] = samples.map(median)
  report(name, a / b, { ...target, detail: `${a.toFixed(1)} ms / ${b.toFixed(1)} ms` })
}

for (const entries of [20, 2000]) {
  const box = openRepository(`step-${entries}`)
  const [{ id, worktree }, plainWorktree] = [await rootWith(box, entries), plainWith(box, entries)]
  const step = async (round) => {
    await box.agents("context", id)
    await box.agents("append", id, { kind: "model", model: "m", content: call(-round) })
    writeFileSync(join(worktree, "src/1.ts"), words())
    await box.agents("append", id, { kind: "tool", content: result(-round) }, { all: true })
  }
  const plainCommit = (files) => {
    for (const path of files) writeFileSync(join(plainWorktree, path), words())
    git(plainWorktree, ["add", "-A"])
    git(plainWorktree, ["commit", "-q", "-m", "entry"])
  }
  const plain = (round) => {
    plainCommit([`messages/${entries + 2 * round + 1}-m.json`])
    plainCommit([`messages/${entries + 2 * round + 2}-tool.json`, "src/1.ts"])
  }
  await compare(`a model's step / two plain commits, at ${entries} entries`, 31, step, plain, { atMost: 1.5 })
}

const [short, long] = [openRepository("history-500"), openRepository("history-5000")]
const [ofShort, ofLong] = [await rootWith(short, 500), await rootWith(long, 5000)]
const [fromShort, fromLong] = [() => short.agents("history", ofShort.id), () => long.agents("history", ofLong.id)]
await compare("history: 5,000 entries / 500", 7, fromLong, fromShort, { atMost: 10 })

/** An agent's second transfer, after main has gained that many commits since its first. */
const afterCommits = async (count, isSquashed) => {
  const { repo, agents } = openRepository(`transfer-${count}-${isSquashed}`)
  const { id, worktree } = await agents("start", { goal: "Work" })
  const edit = (path) => {
    writeFileSync(join(worktree, path), words())
    return agents("commitWork", id)
  }
  await edit("src/first.ts")
  await agents("transfer", id, { into: "main" })
  if (isSquashed) git(repo, ["commit", "-q", "--amend", "--reset-author", "-m", "A title"])
  const now = Math.floor(Date.now() / 1000)
  const commits = times(count, (n) => {
    const change = `M 100644 inline src/${1 + (n % 50)}.ts\n${data(`${n}`)}`
    return commit("refs/heads/main", `Change ${n}`, (n === 1 ? "from refs/heads/main^0\n" : "") + change, now + n)
  })
  git(repo, ["fast-import", "--quiet"], commits.join(""))
  git(repo, ["reset", "-q", "--hard"])
  await edit("src/second.ts")
  const tip = git(repo, ["rev-parse", "main"]).trim()
  const transfer = () => agents("transfer", id, { into: "main" })
  // Each round is the second transfer.
  transfer.undo = () => {
    git(repo, [
      "update-ref",
      "-d",
      git(repo, ["for-each-ref", "--format=%(refname)", "refs/forkleaf/sent/000002-*"]).trim(),
    ])
    git(repo, ["reset", "-q", "--hard", tip])
  }
  return transfer
}

for (const isSquashed of [false, true]) {
  const name = `a second transfer${isSquashed ? ", the first squashed" : ""}: after 10,000 commits / 100`
  await compare(name, 9, await afterCommits(10_000, isSquashed), await afterCommits(100, isSquashed), { atMost: 3 })
}

/** A lead and its workers. Each has spoken and worked, and every other one has transferred and then gone on. */
const team = async (size) => {
  const { repo, agents } = openRepository(`team-${size}`)
  const lead = await agents("start", { goal: "Lead" })
  for (let n = 1; n < size; n++) {
    const { id, worktree } = await agents("fork", lead.id, { goal: `Task ${n}` })
    for (const round of [1, 2]) {
      await agents("append", id, { kind: "model", model: "m", content: call(round) })
      writeFileSync(join(worktree, `src/new-${n}.ts`), words())
      await agents("append", id, { kind: "tool", content: result(round) }, { all: true })
      if (round === 1 && n % 2 === 0) await agents("transfer", id)
    }
  }
  return repo
}

const [few, many] = [await team(10), await team(100)]
for (const command of ["agents", "audit"]) {
  const run = (repo) => () => runNode([bin, "--repo", repo, "--json", command], { home, env })
  await compare(`a whole ${command} process: 100 agents / 10`, 7, run(many), run(few), { atMost: 4 })
}
