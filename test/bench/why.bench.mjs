// `why` beside a search by words, as whole processes, among 25,000 sessions of one project with 2,000 commits.
import { execFileSync } from "node:child_process"
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import * as DateTime from "effect/DateTime"
import { MemoryTree } from "forkleaf/memory-tree"
import { memoriesOf, open } from "./memory.mjs"
import { bin, median, report, runNode, scratch, time } from "./support.mjs"

const home = scratch()
const repo = join(home, "shop")
const path = join(home, "memory.db")
const memories = memoriesOf("locomo")
const originals = memories.flatMap((memory) => memory.conversations)
const queries = memories.flatMap((memory) => memory.questions.map(({ query }) => query))

const SESSIONS = 25_000
const timeOf = (session) => Date.UTC(2025, 0, 1) + session * 20 * 60_000
const fileOf = (session) => `src/part${session % 300}.ts`
const store = open(MemoryTree.layerSqlite({ path }))
await store.archive(
  Array.from({ length: SESSIONS }, (_, session) => ({
    sessionId: `s${session}`,
    project: repo,
    turns: originals[(session * 7) % originals.length].turns.map((turn, at) => ({
      ...turn,
      role: at % 2 === 0 ? "user" : "assistant",
      timestamp: DateTime.makeUnsafe(timeOf(session) + at * 1000),
    })),
    footprint: {
      files: [fileOf(session)],
      commands: ["npm test", `git commit -m "Change part ${session}"`],
      commits: [],
      cwd: repo,
    },
  })),
)
await store.close()

// Each of the last sessions is followed by a commit, which a person made of its edit.
const git = (args, input) =>
  String(execFileSync("git", args, { cwd: repo, input, env: { PATH: process.env.PATH, HOME: home } }))
const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`
const commits = Array.from({ length: 2000 }, (_, at) => {
  const session = SESSIONS - 2000 + at
  const head = `commit refs/heads/main\ncommitter A <a@example.com> ${timeOf(session) / 1000 + 600} +0000\n`
  return `${head}${data(`Tidy part ${session}`)}M 644 inline ${fileOf(session)}\n${data(`export const made = ${session}\n`)}`
})
mkdirSync(repo)
git(["init", "-q", "--initial-branch=main"])
git(["fast-import", "--quiet"], commits.join(""))
git(["reset", "-q", "--hard"])

const forkleaf = (...args) => runNode([bin, ...args, "--store", path, "--repo", repo], { home })
const targets = { COMMIT: (round) => `main~${round * 50}`, "FILE:LINE": (round) => `${fileOf(round * 7)}:1` }
for (const [name, targetOf] of Object.entries(targets)) {
  if (!String(forkleaf("why", targetOf(1)).stdout).includes("It edited")) throw new Error("why found no session")
  const [ours, search] = [[], []]
  for (let round = 0; round < 31; round++) {
    ours.push(await time(() => forkleaf("why", targetOf(round))))
    search.push(await time(() => forkleaf("search", queries[round * 20], "--words")))
  }
  const detail = `${median(ours).toFixed(0)} ms / ${median(search).toFixed(0)} ms`
  report(`why ${name} / a search by words, 25000 sessions`, median(ours) / median(search), { atMost: 1.5, detail })
}
