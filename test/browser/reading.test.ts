// A session shows what was said, and keeps the reader's place.
import { expect, it } from "vitest"
import { chat, expectText, expectTexts, isInSight, viewing } from "./support.ts"

const session = (...contents: Array<string>) => [{ sessionId: "s", turns: chat(...contents) }]

it("shows a prompt as it was typed, and only a reply as Markdown", async () => {
  const typed = "Rename __name__ in C:\\src\\*.py and *.txt\n7. seven\n- old\n+ new\n    # indented &amp;"
  const { page } = await viewing(session(typed, "It is __done__."), "#/session/s")
  await expectTexts(page.locator(".said > :not(.speaker)")).toEqual([typed, "It is done."])
})

it("finds words as they read, in a fold, in a link's address and in the footprint", async () => {
  const long = `${"A pasted line.\n".repeat(200)}The quince is ripe.`
  const [one] = session("Is it?", "It is **not**\nwrong, see [the docs](https://example.com/medlar).", long)
  const { page } = await viewing(
    [{ ...one, footprint: { commands: ["make jam"], errors: ["make: no damsons"] } }],
    "#/session/s",
  )
  const find = async (text: string, verdict: string, marks: Array<string>) => {
    await page.getByRole("searchbox", { name: "Find in this session" }).fill(text)
    await expectTexts(page.locator("mark")).toEqual(marks)
    await expectTexts(page.getByRole("status")).toEqual([verdict])
    await expect.poll(() => isInSight(page.locator("mark").first())).toBe(true)
  }
  await find("is not wrong", "1 of 1 turn", ["is ", "not", "\nwrong"])
  await find("medlar", "1 of 1 turn", ["medlar"])
  await find("quince", "1 of 1 turn", ["quince"])
  await page.getByRole("button", { name: "Fold" }).click()
  await find("ripe", "1 of 1 turn", ["ripe"])
  await find("damsons", "Only in what it did", ["damsons"])
})

it("Source keeps the turn that is being read in its place, also after a link to another", async () => {
  const table = `| a | b |\n|---|---|\n${"| 1 | 2 |\n".repeat(8)}\n# Heading\n\nWords.`
  const turns = Array.from({ length: 60 }, (_, at) => (at % 2 === 0 ? `Question ${at}` : table))
  const { page } = await viewing(session(...turns), "#/session/s?turn=3")
  const turn = page.locator('[data-turn="41"]')
  await turn.evaluate((element) => element.scrollIntoView())
  const top = async () => (await turn.boundingBox())!.y
  const before = await top()
  for (const tables of [0, 30]) {
    await page.getByLabel("Source").click()
    await expectTexts(page.locator("table")).toHaveLength(tables)
    expect(Math.abs((await top()) - before)).toBeLessThan(2)
  }
})

it("divides a session of several days by the reader's days, and one of a day not at all", async () => {
  const times = ["2025-03-03T20:00:00Z", "2025-03-03T23:30:00Z", "2025-03-04T01:00:00Z"]
  const turns = times.map((timestamp) => ({ role: "assistant", content: "Hello", timestamp }))
  const inZone = async (timezoneId: string) => {
    const { page } = await viewing([{ sessionId: "s", turns }], "#/session/s", { timezoneId })
    await expectText(page).toContain("Hello")
    return page.locator(".divider, .number").allInnerTexts()
  }
  expect((await inZone("Europe/Berlin")).join("|")).toMatch(/^Monday,? 3 March 2025\|1\|Tuesday,? 4 March 2025\|2\|3$/)
  expect(await inZone("America/New_York")).toEqual(["1", "2", "3"])
})

it("lays out a list and a quotation in the direction of their words", async () => {
  const { page } = await viewing(session("?", "1. שלום עולם\n2. תודה\n\n> مرحبا\n\n- Hello"), "#/session/s")
  await expectText(page).toContain("Hello")
  const directions = await page
    .locator(".prose :is(li, blockquote)")
    .evaluateAll((all) => all.map((one) => getComputedStyle(one).direction))
  expect(directions).toEqual(["rtl", "rtl", "rtl", "ltr"])
  expect(await page.locator(".prose ol").evaluate((list) => getComputedStyle(list).paddingLeft)).toBe("0px")
})
