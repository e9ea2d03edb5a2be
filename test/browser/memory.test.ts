import { expect, it } from "vitest"
import { madeUpSessions } from "../support/madeUp.mjs"
import { postgresBin, startPostgres } from "../support/postgres.mjs"
import { sandbox } from "../support/sandbox.ts"
import {
  archive,
  chat,
  expectText,
  expectTexts,
  forkleaf,
  hashOf,
  isInSight,
  open,
  serve,
  viewing,
  visit,
} from "./support.ts"

const TAX = "Why we dropped the tax cache"

it("the first view filters by week, project and app, and Back and reload keep up", async () => {
  const { page } = await viewing(madeUpSessions)
  const titles = page.locator(".row a")
  await expectTexts(titles).toHaveLength(40)
  await page.getByRole("button", { name: "Show more" }).click()
  await expectTexts(titles).toHaveLength(62)

  await page.getByRole("link", { name: "Week of 9 Jun 2025: 4 sessions" }).click()
  await expectTexts(titles).toEqual([TAX, "Time the checkout", "Speed up the basket", "Test the invoices"])
  await page.getByRole("link", { name: "blog" }).click()
  await expectTexts(titles).toEqual(["Speed up the basket"])
  await page.getByRole("link", { name: "Week of 9 Jun 2025: 1 session" }).waitFor()
  await page.getByRole("link", { name: "claude-code" }).click()
  await expectText(page).toContain("No session passes these filters")
  expect(hashOf(page)).toBe("#/?week=2025-06-09&project=%2Fwork%2Fblog&source=claude-code")

  await page.goBack()
  await page.reload()
  await expectTexts(titles).toEqual(["Speed up the basket"])
  await page.getByRole("link", { name: "Drop the filter Week of" }).click()
  await expectTexts(titles).toHaveLength(20)
})

it("Back and reload return to the place in a list", async () => {
  const { page } = await viewing(madeUpSessions)
  const far = page.locator(".row a").nth(30)
  await far.click()
  await expectText(page).toContain("That is change 28.")
  await page.goBack()
  await expect.poll(() => isInSight(far)).toBe(true)
  await page.reload()
  await expect.poll(() => isInSight(far)).toBe(true)
})

it("search finds as one types, takes each filter, and is one step of Back", async () => {
  const { page } = await viewing(madeUpSessions)
  const box = page.getByRole("searchbox", { name: "Search all sessions" })
  const hits = page.locator(".hits a")
  await box.pressSequentially("checkout", { delay: 150 })
  await expect.poll(() => hashOf(page)).toBe("#/search?q=checkout")
  await expectTexts(hits).toHaveLength(2)
  expect(await page.locator(".passage mark").first().innerText()).toMatch(/^checkout$/i)

  const filters = { "Edited the file": "tax.ts", "Made the commit": "4be1", Since: "2025-06-12T14:00:00Z" }
  for (const [label, value] of Object.entries(filters)) {
    await page.getByLabel(label).fill(value)
    await page.keyboard.press("Enter")
    await expectTexts(hits).toEqual([TAX])
    await page.goBack()
    await expectTexts(hits).toHaveLength(2)
    expect(await page.getByLabel(label).inputValue()).toBe("")
  }
  await page.getByLabel("App").selectOption("codex")
  await expectText(page).toContain("Nothing matches")
  await page.goBack()
  await page.goBack()
  await expectTexts(page.locator("h1")).toEqual(["Sessions"])
  expect(await box.inputValue()).toBe("")

  await visit(page, "#/search?q=invoces")
  await expectText(page).toContain("Searched for")
  await page.getByLabel("Only this exact text").check()
  await expectText(page).toContain("Nothing matches")
  await visit(page, "#/search?file=tax.ts")
  await expectTexts(page.locator(".row a")).toEqual([TAX])
  await visit(page, "#/search?q=tax&until=soonish")
  await expectText(page).toContain('"soonish" is not a date')
})

it("a session shows its Markdown, source, outline, footprint, kin and commands", async () => {
  const { page } = await viewing(madeUpSessions, "#/session/3f2a9c1e", {
    permissions: ["clipboard-read", "clipboard-write"],
  })
  await expectTexts(page.locator(".turn strong")).toEqual(["tax cache"])
  expect(await page.title()).toBe(`${TAX} · forkleaf`)
  expect(await page.locator("pre .keyword").allInnerTexts()).toContain("export")
  expect(await page.getByRole("cell").count()).toBe(6)

  await page.getByRole("group", { name: "Resume" }).getByRole("button").click()
  const copied = await page.evaluate(() => navigator.clipboard.readText())
  expect(copied).toBe(`cd /work/shop && claude --resume ${madeUpSessions[0]!.sessionId}`)

  await page.getByRole("navigation", { name: "Prompts" }).getByRole("link", { name: "Add a line" }).click()
  expect(await isInSight(page.getByRole("article", { name: "Turn 9" }))).toBe(true)
  await page.getByLabel("Source").check()
  await page.reload()
  await expectText(page).toContain("The **tax cache** never expires")

  await page.getByText("3 files edited").click()
  await expectText(page).toContain("test/tax.test.ts")
  await page.getByText("1 sub-agent").click()
  await page.getByRole("link", { name: "Time the checkout" }).click()
  await expectText(page).toContain(`Started from ${TAX}`)
})

const long = {
  sessionId: "long",
  turns: chat(
    ...Array.from({ length: 700 }, (_, index) =>
      index === 450 ? `${"A line of a pasted log.\n\n".repeat(200)}The quince is ripe.` : `Words of turn ${index + 1}.`,
    ),
  ),
}

it("a hit lands on its words, deep in a folded turn of a long session", async () => {
  const { page } = await viewing([long], "#/search?q=quinces")
  await page.locator(".hits a").click()
  await expect.poll(() => isInSight(page.locator(".turn mark"))).toBe(true)
  expect(hashOf(page)).toBe("#/session/long?turn=451&mark=quince")

  await page.getByRole("link", { name: "Last" }).first().click()
  await expect.poll(() => isInSight(page.getByText("Words of turn 700."))).toBe(true)
  await page.goBack()
  await expectText(page).toContain("Turns 401–500 of 700")

  await visit(page, "#/session/long?turn=450")
  await expectText(page).not.toContain("quince")
  await page.getByRole("button", { name: "Show all 401 lines" }).click()
  await expectText(page).toContain("The quince is ripe.")
  await visit(page, "#/session/long?turn=9000")
  await expectText(page).toContain("This session has only 700 turns")
})

it("a hit in a footprint unfolds that", async () => {
  const { page } = await viewing(madeUpSessions, "#/search?q=tax.test.ts")
  await page.getByRole("link", { name: TAX }).click()
  await expect.poll(() => isInSight(page.locator(".entries mark").first())).toBe(true)
})

it("find steps through every page of a session", async () => {
  const { page } = await viewing([long], "#/session/long")
  const expectAt = async (turn: number, verdict: string) => {
    await expectTexts(page.getByRole("status")).toEqual([verdict])
    await expect.poll(() => isInSight(page.locator(`[data-turn="${turn}"] mark`))).toBe(true)
  }
  await page.getByRole("searchbox", { name: "Find in this session" }).fill("99.")
  await expectAt(99, "1 of 7 turns")
  await page.keyboard.press("Shift+Enter")
  await expectAt(699, "7 of 7 turns")
  await page.keyboard.press("Enter")
  await page.keyboard.press("Enter")
  await expectAt(199, "2 of 7 turns")
  await page.keyboard.type("(")
  await expectTexts(page.getByRole("status")).toEqual(["No turn has it"])
})

it("the tree unfolds to sessions, and stays so", async () => {
  const { page, home } = await viewing(madeUpSessions, "#/tree")
  await expectTexts(page.locator("main h2")).toEqual(["shop", "blog"])
  forkleaf(home, ["seal", "--force"])
  await page.locator(".branch > summary").first().click()
  await page.getByText("What the summary says").click()
  await expectTexts(page.locator(".summary-text .source")).toEqual([expect.stringContaining("2025-")])
  const inside = page.locator(".branch .leaf a").first()
  const title = await inside.innerText()
  await inside.click()
  await expectTexts(page.locator("h1")).toEqual([title])
  await page.goBack()
  await page.reload()
  await expectTexts(inside).toEqual([title])

  const summary = JSON.parse(forkleaf(home, ["tree", "--json"])).nodes.find(
    ({ kind }: { kind: string }) => kind === "summary",
  )
  const own = await open((await serve(home, summary.id)).url)
  await expectTexts(own.locator("h1")).toEqual([summary.title])
})

const followsChanges = async (...store: Array<string>) => {
  const { home } = sandbox()
  const page = await open((await serve(home, ...store)).url)
  await expectText(page).toMatch(/The memory is empty[^]*forkleaf sync/)
  archive(home, [{ sessionId: "garden", turns: chat("The fern is drooping.") }], ...store)
  await page.getByRole("link", { name: "fern" }).click()
  archive(home, [{ sessionId: "garden", turns: chat("The fern is drooping.", "Water it on Fridays.") }], ...store)
  await expectText(page).toContain("Water it on Fridays.")

  forkleaf(home, ["forget", "garden", ...store])
  await expectText(page).toMatch(/Not found[^]*Search, or list the tree/)
  expect((await page.content()) + (await page.title())).not.toContain("fern")
  await page.goBack()
  await expectText(page).toContain("The memory is empty")
  return page
}

it("follows a session that is archived, grows and is forgotten while the page is open", async () => {
  const page = await followsChanges("--namespace", "mine")
  for (const hash of ["#/tree", "#/search?q=fern"]) {
    await visit(page, hash)
    await expectText(page).toContain("The memory is empty")
  }
})

it.skipIf(!postgresBin)("does so on PostgreSQL too, and says when that stops", async ({ onTestFinished }) => {
  const server = await startPostgres()
  onTestFinished(server.remove)
  const page = await followsChanges("--store", server.urlOf("postgres"))
  server.stop()
  try {
    await expectText(page).toContain("is not answering")
    expect(await page.content()).not.toContain(server.password)
  } finally {
    server.start()
  }
  await expectText(page).not.toContain("is not answering")
})
