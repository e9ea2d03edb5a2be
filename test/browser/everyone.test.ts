// A keyboard, an input method, a screen reader, a phone and the dark.
import { expect, it } from "vitest"
import { calls, family } from "../../packages/git-layer/test/support.ts"
import { madeUpSessions } from "../support/madeUp.mjs"
import {
  archive,
  barriersIn,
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

it("can be used with the keyboard alone", async () => {
  const { page } = await viewing(madeUpSessions)
  const press = async (...keys: Array<string>) => {
    for (const key of keys) await page.keyboard.press(key)
  }
  const focused = page.locator(":focus")
  const expectFocus = () => expect.poll(async () => (await focused.getAttribute("aria-label")) ?? focused.innerText())

  await page.locator(".row").first().waitFor()
  await press("Tab", "Enter", "Tab", "ArrowLeft", "Enter")
  expect(hashOf(page)).toBe("#/?week=2025-06-02")
  await expectFocus().toContain("Week of 2 Jun 2025")

  await press("/")
  await page.keyboard.type("jk refund")
  await page.locator(".hits a").waitFor()
  await press("ArrowDown", "Enter")
  await expectFocus().toMatch(/^Turn [78]$/)
  await press("k", "k", "k", "k", "k", "k", "k", "k", "j")
  await expectFocus().toBe("Turn 2")
  expect(await isInSight(focused)).toBe(true)

  await press("/", "Shift+Tab", "Shift+Tab", "Enter")
  await page.locator(".leaf").first().waitFor()
  await press("j")
  await expectFocus().toContain("shop")
  await press("Enter")
  await expect.poll(() => hashOf(page)).toBe("#/tree?shut=%2F%2Fwork%2Fshop")
})

it("an input method's half-made words are neither searched nor disturbed", async () => {
  const { page, home } = await viewing([{ sessionId: "tax", turns: chat("消費税の計算を直して") }])
  const asked: Array<string | null> = []
  page.on("request", (request) => {
    if (request.url().includes("/search?")) asked.push(new URL(request.url()).searchParams.get("q"))
  })
  const ime = await page.context().newCDPSession(page)
  const compose = (text: string) =>
    ime.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length })

  await page.keyboard.press("/")
  await compose("しょうひ")
  // The page is drawn again in the middle of the composition.
  archive(home, [{ sessionId: "other", turns: chat("Something else") }])
  await expectText(page).toContain("Something else")
  await compose("しょうひぜい")
  await ime.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 })
  await ime.send("Input.insertText", { text: "消費税" })

  await expectTexts(page.locator(".hits li")).toEqual([expect.stringContaining("消費税の計算")])
  expect(await page.locator("#search:focus").inputValue()).toBe("消費税")
  expect(asked).toEqual(["消費税"])
})

const screens = {
  light: { colorScheme: "light" },
  dark: { colorScheme: "dark" },
  "a phone": { viewport: { width: 390, height: 844 } },
} as const

it.each(Object.entries(screens))(
  "axe finds nothing serious in any view, and none is too wide: %s",
  async (_, screen) => {
    const { home, repo, agents, root } = await family()
    archive(home, madeUpSessions)
    forkleaf(home, ["seal", "--force"])
    const child = await agents.fork("root", { goal: "help", name: "child" })
    await agents.edit(child, { "a.txt": "the child's\n", [`${"long/".repeat(30)}b.txt`]: "wide ".repeat(99) })
    await agents.append("child", calls("c"))
    await agents.edit(root, { "a.txt": "the root's\n" })
    const page = await open((await serve(home, "--repo", repo)).url, screen)

    const views = {
      "#/?week=2025-06-09&source=codex": ".row",
      "#/search?q=tax": ".hits",
      "#/session/3f2a9c1e?turn=3&find=cache": "mark",
      "#/tree": ".branch",
      "#/agents": ".agent",
      "#/agent/child": ".aside",
      "#/agent/child?tab=withheld": ".withheld",
      "#/agent/child?tab=diff": ".marker",
    }
    for (const [hash, sign] of Object.entries(views)) {
      await visit(page, hash)
      await page.locator(sign).first().waitFor()
      for (const folded of (await page.locator("details:not([open]) > summary").elementHandles()).slice(0, 5))
        await folded.click()
      await expectText(page).not.toContain("Loading")
      expect([hash, await barriersIn(page)]).toEqual([hash, []])
    }
  },
)
