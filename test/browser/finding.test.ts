// Lists and counts say what is true, and stay where the reader left them.
import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { repository } from "../../packages/git-layer/test/support.ts"
import { startViewer } from "../support/browser.mjs"
import { sandbox } from "../support/sandbox.ts"
import {
  archive,
  chat,
  commandIn,
  expectText,
  expectTexts,
  hashOf,
  open,
  paste,
  serve,
  viewing,
  visit,
} from "./support.ts"

/** The index ranks these by how often they say the words, and a close reading by whether they stand together. */
const jams = Array.from({ length: 130 }, (_, at) => ({
  sessionId: `s${at}`,
  title: `Session ${at}`,
  turns: chat(
    at % 2 === 0
      ? `plum, then ${"x y z. ".repeat(at % 7)} jam, plum. Or jam`
      : `Some plum jam today. ${"And more words. ".repeat(20)}`,
  ),
}))

it("Show more only adds, Back returns to the hit, and other words start at the top", async () => {
  const { page } = await viewing(jams, "#/search?q=jam+plum")
  const hits = page.locator(".hits a")
  let shown: Array<string> = []
  for (const count of [20, 40, 60]) {
    if (count > 20) await page.getByRole("button", { name: "Show more" }).click()
    await expectTexts(hits).toHaveLength(count)
    const now = await hits.allInnerTexts()
    expect([now.slice(0, shown.length), new Set(now).size]).toEqual([shown, count])
    shown = now
  }
  await hits.nth(45).click()
  await expectTexts(page.locator("h1")).toEqual([shown[45]])
  await page.goBack()
  await expectTexts(page.locator(":focus")).toEqual([shown[45]])
  expect(await page.evaluate(() => scrollY)).toBeGreaterThan(1000)

  await page.keyboard.press("/")
  await page.keyboard.press("End")
  await page.keyboard.type(" today")
  await expectTexts(hits).toHaveLength(20)
  expect(await page.evaluate(() => scrollY)).toBe(0)
})

const did = (sessionId: string, project: string, source: string, timestamp: string, footprint = {}) => ({
  sessionId,
  project,
  source,
  timestamp,
  footprint,
  turns: chat(`About ${sessionId}`),
})

const work = [
  did("tax", "/acme/api", "codex", "2025-03-05T12:00:00Z", { files: ["src/tax.ts", "b.ts"], commits: ["4be1f09"] }),
  did("cart", "/acme/api", "pi", "2025-03-09T20:00:00Z", { errors: ["cart.go:1:2: undefined: total"] }),
  did("blog", "/globex/api", "pi", "2025-03-12T12:00:00Z"),
]

it("counts follow the filters, weeks are the reader's, and projects are told apart", async () => {
  // In Tokyo, the second session is on Monday morning.
  const { page } = await viewing(work, "#/", { timezoneId: "Asia/Tokyo" })
  const expectCounts = (...counts: Array<string>) =>
    expect
      .poll(async () => (await page.locator(".facet a").allInnerTexts()).map((text) => text.replace(/\s+/, " ")))
      .toEqual(counts)
  await expectCounts("acme/api 2", "globex/api 1", "pi 2", "codex 1")
  await page.getByRole("link", { name: "Week of 10 Mar 2025: 2 sessions" }).click()
  await expectTexts(page.locator(".row")).toEqual([
    expect.stringContaining("globex/api"),
    expect.stringMatching(/cart[^]*acme\/api/),
  ])
  await expectCounts("acme/api 1", "globex/api 1", "pi 2", "codex 0")
  await page.getByRole("link", { name: "globex/api" }).click()
  await expectCounts("acme/api 1", "globex/api 1", "pi 1", "codex 0")
  await expectTexts(page.locator(".heading .facts")).toEqual([expect.stringMatching(/^1 of 3 sessions\s*1 turn/)])
  await page.locator(".row a").click()
  await expectTexts(page.locator(".heading .facts")).toEqual([expect.stringContaining("globex/api")])
})

it("says which file, commit or error matched, and opens the footprint there", async () => {
  const { page } = await viewing(work)
  const cases = {
    "file=tax.ts": "src/tax.ts",
    "q=about&commit=4be1f09aaa": "4be1f09",
    "q=/ci/cart.go:9:9: undefined: total": "cart.go:1:2: undefined: total",
  }
  for (const [query, matched] of Object.entries(cases)) {
    await visit(page, `#/search?${query}`)
    await expectTexts(page.locator(".row").first().locator("mark")).toContain(matched)
  }
  await page.locator(".row a").first().click()
  await expectText(page).toMatch(/1 error met\s+cart.go:1:2/)
})

it("a commit that is typed into the search box gives the sessions behind it", async () => {
  const { home, repo, git } = repository({ "tax.ts": "" })
  const timestamp = new Date(Date.now() - 60_000).toISOString()
  archive(home, [did("tax", repo, "codex", timestamp, { files: ["tax.ts"], cwd: repo })])
  const page = await open((await serve(home, "--repo", repo)).url)
  await page.getByRole("searchbox").fill(git("rev-parse", "--short=8", "HEAD"))
  await expectText(page).toMatch(/Behind the commit[^]*About tax[^]*It edited the one file/)
  await page.getByRole("link", { name: "About tax" }).click()
  expect(hashOf(page)).toBe("#/session/tax?turn=1")
  await visit(page, "#/search?q=abcdef012")
  await expectText(page).toMatch(/^(?![^]*Behind)[^]*Nothing matches/)
})

it("the empty page's command fills the store that it shows", async () => {
  const box = sandbox()
  const page = await open((await serve(box.home, "--store", join(box.home, "my store.db"), "--namespace", "mine")).url)
  expect(await commandIn(page, "Agents")).toMatch(/^forkleaf sync --store '.*my store.db' --namespace mine$/)
  paste(`echo '[{"role":"user","content":"A fern"}]' | ${(await commandIn(page, "A file")).replace("FILE", "-")}`, box)
  await expectText(page).toContain("A fern")
})

it("says when the server hangs, keeps the view, and goes on when it wakes", async () => {
  const { page, viewer } = await viewing(work)
  await expectText(page).toContain("About tax")
  process.kill(viewer.pid!, "SIGSTOP")
  try {
    await expectText(page).toMatch(/The server is not answering[^]*About tax/)
  } finally {
    process.kill(viewer.pid!, "SIGCONT")
  }
  await expectText(page).not.toContain("not answering")
})

const { FORKLEAF_BIN = "", FORKLEAF_MODEL_CACHE, HF_ENDPOINT, HF_TOKEN, NODE_EXTRA_CA_CERTS } = process.env

it.skipIf(!FORKLEAF_MODEL_CACHE)("searches by meaning with the real model, unless told not to", async () => {
  const { home, env: base } = sandbox()
  const env = { XDG_CACHE_HOME: FORKLEAF_MODEL_CACHE, HF_ENDPOINT, HF_TOKEN, NODE_EXTRA_CA_CERTS }
  archive(home, [...work, { sessionId: "garage", turns: chat("My car would not go, because its battery was flat.") }])
  execFileSync(process.execPath, [FORKLEAF_BIN, "embed"], { env: { ...base, ...env }, stdio: "pipe" })
  const viewer = await startViewer(FORKLEAF_BIN, ["--no-open", "--port", "0"], { home, env })
  onTestFinished(viewer.stop)
  const page = await open(viewer.url)
  await page.getByRole("searchbox").fill("vehicle has no power")
  await expectText(page).toMatch(/Ranked by words and meaning\.\s+My car would not go/)
  await page.getByLabel("By words, not meaning").check()
  await expectText(page).toContain("Nothing matches")
})
