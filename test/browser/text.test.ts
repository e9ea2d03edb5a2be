// Whatever is stored stays text. `open` fails a test in which a script throws, a dialog opens or a request goes elsewhere.
import { execFileSync } from "node:child_process"
import { once } from "node:events"
import { readdirSync } from "node:fs"
import { type AddressInfo, createServer } from "node:net"
import type { Page } from "playwright-core"
import { expect, it, onTestFinished } from "vitest"
import { family, output, say } from "../../packages/git-layer/test/support.ts"
import { chat, expectText, expectTexts, isInSight, open, serve, viewing, visit } from "./support.ts"

/** A server of our own for images and links to point at. Nothing must ever connect to it. */
const elsewhere = async () => {
  let connections = 0
  const server = createServer((socket) => {
    connections++
    socket.destroy()
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => {
    server.close()
    expect(connections).toBe(0)
  })
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

const markupFor = (origin: string) => `"><img src=${origin}/i onerror=alert(1)><script>alert(2)</script>\u202etxt.exe`

const expectOnlyText = async (page: Page) => {
  await expectText(page).toContain("<script>alert(2)</script>⟨U+202E⟩txt.exe")
  expect(await page.locator("main :is(img, script, iframe, style, object, form, [onerror])").count()).toBe(0)
  const hrefs = await page.locator("main a").evaluateAll((links) => links.map((link) => link.getAttribute("href")))
  expect(hrefs.filter((href) => !/^(#\/|http:\/\/127\.0\.0\.1:)/.test(href ?? ""))).toEqual([])
  expect((await page.locator("body").textContent()) + (await page.title())).not.toContain("\u202e")
}

it("markup in a session's turns, title, id, project, app and footprint stays text in every view", async () => {
  const bad = markupFor(await elsewhere())
  const footprint = { files: [bad], commands: [bad], commits: [], branch: bad, cwd: bad }
  const turns = [
    ...chat(`zebra ${bad}`, `\`\`\`html\n${bad}\n\`\`\`\n\n| ${bad} |\n|-|\n\n# ${bad}`),
    { role: bad, content: "x" },
  ]
  const session = {
    sessionId: bad,
    title: bad,
    project: bad,
    source: bad,
    parentSessionId: `${bad}!`,
    footprint,
    turns,
  }
  const { page } = await viewing([session])
  await expectOnlyText(page)

  await page.locator(".row a").click()
  for (const folded of ["1 file edited", "1 command run", "how to forget it"]) await page.getByText(folded).click()
  await expectOnlyText(page)
  await page.getByLabel("Source").check()
  await expectOnlyText(page)

  const typed = encodeURIComponent(bad)
  const views = {
    "#/tree": ".leaf",
    "#/search?q=zebra": ".hits",
    [`#/?project=${typed}&week=${typed}`]: ".row",
    [`#/search?since=${typed}`]: ".problem",
    [`#/session/x${typed}`]: ".notice",
  }
  for (const [hash, sign] of Object.entries(views)) {
    await visit(page, hash)
    await page.locator(sign).waitFor()
    await expectOnlyText(page)
  }
})

it("markup in an agent's name, role, goal, entries, paths and diff stays text", async () => {
  const bad = markupFor(await elsewhere())
  const { agents, home, repo } = await family()
  await agents.append("root", say(bad))
  const child = await agents.fork("root", { goal: bad, name: bad, role: bad, soul: bad })
  await agents.append(
    child.id,
    output({ type: "text", text: bad }, { type: "tool_use", id: "c", name: bad, input: { bad } }),
  )
  await agents.edit(child, { [bad.replace("//", "")]: `${bad}\n` })
  const page = await open((await serve(home, "--repo", repo)).url)

  const tabs = { context: ".aside", history: ".aside", withheld: ".withheld", diff: ".line" }
  for (const [tab, sign] of Object.entries(tabs)) {
    await visit(page, `#/agent/${child.id}?tab=${tab}`)
    await page.locator(sign).first().waitFor()
    await expectOnlyText(page)
  }
  await visit(page, "#/agents")
  await page.locator(".lineage").waitFor()
  await expectOnlyText(page)
})

it("only a link to the web is live, an image is a link, and no word is lost", async () => {
  const origin = await elsewhere()
  const lines = [
    `[live](${origin}/a "its title") ![a cat](${origin}/cat.png)`,
    "[one](javascript:alert(1)) [two](JaVa&#x53;cript:alert(1)) <javascript:alert(3)> [three](data:text/html,x)",
    `[four](${origin.slice("http:".length)}/b) [five](#/agents) [six](src/tax.ts) ![seven](/icon.svg)`,
    "<!-- a comment --> `<!-- in code -->` ::Island{said=aloud} :Inline[label]",
    "unseen\u{e0068}\u{e0069} \u001b[31m",
    "| kept |\n| - |\n| cell | surplus |",
  ]
  const content = lines.join("\n\n")
  const { page } = await viewing([{ sessionId: "s", title: "Links", turns: chat("Go", content) }], "#/session/s")
  const turn = page.locator('[data-turn="2"] .said')
  await expectTexts(turn.locator("a")).toEqual(["live", "Image: a cat"])
  const shown = await turn.innerText()
  for (const words of ["its title", "javascript:alert(1)", "six (src/tax.ts)", "<!-- a comment --> <!-- in code -->"])
    expect(shown).toContain(words)
  expect(shown).toContain("::Island{said=aloud} :Inline[label]")
  expect(shown).toContain("unseen⟨U+E0068⟩⟨U+E0069⟩ ⟨U+001B⟩[31m")

  await page.getByLabel("Source").check()
  await expectText(page).toContain(lines.at(-1))
})

it("all of a 3 MB turn can be reached, and text that is hard on a parser is shown", async () => {
  const dump = `${"0123456789".repeat(150_000)}\n${"a line of a log\n".repeat(100_000)}the quince`
  const hard = [">".repeat(20_000), "[".repeat(20_000), "*a ".repeat(7000), `\`\`\`js\n${"`${".repeat(7000)}`]
  const { page } = await viewing([{ sessionId: "big", turns: chat(dump, ...hard) }], "#/session/big")
  await expectTexts(page.getByRole("button", { name: "Show all" })).toHaveLength(5)
  for (const button of await page.locator(".unfold").elementHandles()) await button.click()
  expect((await page.locator('[data-turn="1"] .source').textContent()) === dump).toBe(true)

  await visit(page, "#/search?q=log+quince")
  await page.locator(".hits a").click()
  await expect.poll(() => isInSight(page.locator(".turn mark", { hasText: "quince" }))).toBe(true)
})

it("a copied command gives the shell each stored text as one word", async () => {
  const id = "it's $(touch a) `touch b`; touch c \u202e*"
  const cwd = "/my work/$HOME"
  const session = {
    sessionId: id,
    source: "codex",
    footprint: { files: [], commands: [], commits: [], cwd },
    turns: chat("Hi"),
  }
  const permissions = ["clipboard-read", "clipboard-write"]
  const { page, home } = await viewing([session], `#/session/${encodeURIComponent(id)}`, { permissions })
  await page.getByText("how to forget it").click()

  const wordsOf = async (name: string) => {
    await page.getByRole("group", { name }).getByRole("button").click()
    const command = await page.evaluate(() => navigator.clipboard.readText())
    const standIns = ["cd", "codex", "forkleaf"].map((program) => `${program}() { printf '%s\\n' "$@"; }`)
    return execFileSync("bash", ["-c", [...standIns, command].join("\n")], { cwd: home, encoding: "utf8" }).split("\n")
  }
  expect(await wordsOf("Resume")).toEqual([cwd, "resume", id, ""])
  expect(await wordsOf("Forget")).toEqual(["forget", id, ""])
  expect(readdirSync(home)).toEqual([".local"])
})
