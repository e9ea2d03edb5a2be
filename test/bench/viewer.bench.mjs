// The viewer in Chromium, on made-up data: large things beside small ones, and what it costs to leave it open.
import { execFileSync } from "node:child_process"
import { randomBytes } from "node:crypto"
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { gzipSync } from "node:zlib"
import * as Layer from "effect/Layer"
import * as ManagedRuntime from "effect/ManagedRuntime"
import { Agents, GitRunner } from "forkleaf/git-layer"
import { hasChromium, launchChromium, startViewer } from "../support/browser.mjs"
import { madeUpSessions } from "../support/madeUp.mjs"
import { bin, median, report, runNode, scratch, time } from "./support.mjs"

if (!hasChromium) {
  console.log("skipped: install Chromium, or name it in FORKLEAF_CHROMIUM")
  process.exit(0)
}

const ROUNDS = 21
const IDLE_SECONDS = 330

const home = scratch()
const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" }
const times = (count, each) => Array.from({ length: count }, (_, index) => each(index))
const browser = await launchChromium()

const pageFolder = join(bin, "../../viewer")
const gzipped = readdirSync(pageFolder).map((name) => gzipSync(readFileSync(join(pageFolder, name))).length)
report("the page's files, gzipped, in kB", gzipped.reduce((sum, bytes) => sum + bytes) / 1000, { atMost: 150 })

const serve = (...args) => startViewer(bin, ["--no-open", "--port", "0", ...args], { home })

const serveMemory = (name, conversations) => {
  const store = join(home, `${name}.db`)
  const input = conversations.map((one) => JSON.stringify(one)).join("\n")
  runNode([bin, "archive", "-", "--store", store], { home, input })
  return serve("--store", store)
}

/** Runs in the page. It notes when `selector` has first been painted, and the longest time that the page did not respond. */
const watchFor = (selector) => {
  window.longestTask = 0
  new PerformanceObserver((tasks) => {
    window.longestTask = Math.max(window.longestTask, ...tasks.getEntries().map(({ duration }) => duration))
  }).observe({ type: "longtask" })
  window.shownAt = new Promise((resolve) => {
    const look = () =>
      document.querySelector(selector)
        ? window.setTimeout(() => resolve(performance.now()))
        : requestAnimationFrame(look)
    requestAnimationFrame(look)
  })
}

/** A tab for one link. `load` loads the whole page anew, and gives the milliseconds until `selector` shows. */
const tabFor = async ({ url, origin }, hash, selector) => {
  const page = await browser.newPage()
  await page.addInitScript(watchFor, selector)
  const load = async () => {
    await page.goto(url.replace("#/?", `${hash}${hash.includes("?") ? "&" : "?"}`), { waitUntil: "commit" })
    return page.evaluate(() => window.shownAt)
  }
  // Parking it in the same origin keeps its process, whose start would be most of both times and flatter their ratio.
  const park = () => page.goto(`${origin}/licences.txt`)
  await park()
  return { page, load, park }
}

/** Loads the two in turns, and reports the ratio of their best times, which other programs disturb least. Gives the small one's. */
const compare = async (name, large, small, atMost) => {
  const tabs = [await tabFor(...large), await tabFor(...small)]
  const all = [[], []]
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, { load, park }] of tabs.entries()) {
      all[index].push(await load())
      await park()
    }
  }
  for (const { page } of tabs) await page.close()
  const [slow, quick] = all.map((values) => Math.min(...values))
  report(name, slow / quick, { atMost, detail: `${slow.toFixed(0)} ms / ${quick.toFixed(0)} ms` })
  return quick
}

// Prompts and answers with code and tables, over and over.
const sample = madeUpSessions[0].turns
const turnsOf = (count, from = 0) =>
  times(count, (index) => {
    const { role, content } = sample[index % sample.length]
    return { role, content: `${content}\n\nNumber ${from + index}.` }
  })

const sessionsOf = (count) =>
  times(count, (index) => ({
    sessionId: `s${index}`,
    project: `/work/project-${index % 20}`,
    source: index % 3 === 0 ? "codex" : "claude-code",
    timestamp: new Date(Date.UTC(2023, 0) + (index / count) * 730 * 86_400_000).toISOString(),
    turns: turnsOf(4, index),
  }))

const [many, few] = [await serveMemory("many", sessionsOf(25_000)), await serveMemory("few", sessionsOf(250))]
const firstView = "main:has(.plot) .row"
await compare("first view: 25,000 sessions / 250", [many, "#/", firstView], [few, "#/", firstView], 2)
await Promise.all([many.stop(), few.stop()])

const log = times(60_000, (line) => `${line} GET /basket 200 ${randomBytes(14).toString("hex")}`).join("\n")
const sessions = await serveMemory("sessions", [
  { sessionId: "long", turns: turnsOf(5000) },
  { sessionId: "short", turns: turnsOf(10) },
  { sessionId: "dump", turns: [{ role: "user", content: log }] },
])
const tenTurns = await compare(
  "a link to turn 4,000 of 5,000 / a session of ten turns",
  [sessions, "#/session/long?turn=4000", '[data-turn="4000"]:focus'],
  [sessions, "#/session/short", '[data-turn="10"]'],
  3,
)

const dump = await tabFor(sessions, "#/session/dump?turn=1&find=basket", ".piece")
await dump.load()
await dump.page.keyboard.press("End")
await setTimeout(2000)
const longestTask = await dump.page.evaluate(() => window.longestTask)
report("longest pause with a 3 MB turn unfolded / opening ten turns", longestTask / tenTurns, {
  atMost: 1,
  detail: `${longestTask} ms`,
})
await dump.page.close()
await sessions.stop()

const repo = join(home, "repo")
mkdirSync(repo)
const git = (...args) =>
  execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", ...args], { cwd: repo, env })
for (const number of times(50, Number)) writeFileSync(join(repo, `${number}.ts`), `export const number = ${number}\n`)
for (const args of [
  ["init", "-q", "--initial-branch=main"],
  ["add", "-A"],
  ["commit", "-qm", "Begin"],
])
  git(...args)
const runtime = ManagedRuntime.make(
  Agents.layer({ repo, maxAgents: 200 }).pipe(Layer.provide(GitRunner.layerWith({ env }))),
)
const agents = (method, ...args) => runtime.runPromise(Agents.use((service) => service[method](...args)))
await agents("start", { goal: "Lead", name: "lead" })

const forkWith = async (name, files) => {
  const { worktree } = await agents("fork", "lead", { goal: `Be ${name}`, name })
  for (const [path, text] of Object.entries(files)) writeFileSync(join(worktree, path), text)
  await agents("append", name, { kind: "model", model: "m", content: [{ type: "text", text: "Done." }] }, { all: true })
}
const lockfile = times(50_000, (line) => `  "package-${line}": "sha512-${randomBytes(16).toString("base64")}",\n`)
await forkWith("small", { "1.ts": "changed\n" })
await forkWith("large", { "1.ts": "changed\n", "package-lock.json": lockfile.join("") })

const viewer = await serve("--repo", repo)
await compare(
  "a diff with a folded lockfile of 50,000 lines / a small diff",
  [viewer, "#/agent/large?tab=diff", ".line"],
  [viewer, "#/agent/small?tab=diff", ".line"],
  3,
)
await viewer.stop()

for (const number of times(97, Number)) await forkWith(`worker-${number}`, { [`new-${number}.ts`]: "new\n" })
const idle = await serve("--repo", repo)
await (await tabFor(idle, "#/agents", ".agent")).load()

if (process.platform === "linux") {
  const usage = () => {
    const fields = readFileSync(`/proc/${idle.pid}/stat`, "utf8").split(") ")[1].split(" ").map(Number)
    // Its own time and that of its git processes, in hundredths of a second; and its resident pages.
    return { ticks: fields[11] + fields[12] + fields[13] + fields[14], pages: fields[21] }
  }
  const start = usage()
  await setTimeout(IDLE_SECONDS * 500)
  const halfway = usage()
  await setTimeout(IDLE_SECONDS * 500)
  const end = usage()
  report("open on 100 idle agents: % of a core, with git's", (end.ticks - start.ticks) / IDLE_SECONDS, { atMost: 2 })
  const detail = [start, halfway, end].map(({ pages }) => `${(pages / 256).toFixed(0)} MB`).join(", ")
  report("its memory at the end / at the start", end.pages / start.pages, { atMost: 1.1, detail })
}

const stopping = await time(idle.stop)
const bareNode = median(times(5, () => runNode(["-e", "0"], { home }).ms))
report("from Ctrl-C to its end / node -e 0", stopping / bareNode, { detail: `${stopping.toFixed(0)} ms` })
await browser.close()
