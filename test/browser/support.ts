import { execFileSync } from "node:child_process"
import axe from "axe-core"
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core"
import { afterAll, expect, onTestFinished } from "vitest"
import { launchChromium, startViewer } from "../support/browser.mjs"
import { sandbox } from "../support/sandbox.ts"

const bin = process.env.FORKLEAF_BIN!

let launched: Promise<Browser> | undefined
afterAll(async () => (await launched)?.close())

/** Runs the installed command. */
export const forkleaf = (home: string, args: Array<string>, input?: string) =>
  execFileSync(process.execPath, [bin, ...args], {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home },
    input,
    encoding: "utf8",
  })

/** Pastes a command that the page shows into a shell. */
export const paste = (command: string, { home, env }: { home: string; env: NodeJS.ProcessEnv }) =>
  execFileSync("sh", ["-c", `forkleaf() { node "$0" "$@"; }; ${command}`, bin], { cwd: home, env, encoding: "utf8" })

export const commandIn = (page: Page, label: string) =>
  page.getByRole("group", { name: label, exact: true }).locator("code").innerText()

export const archive = (home: string, conversations: ReadonlyArray<object>, ...flags: Array<string>) =>
  forkleaf(home, ["archive", "-", ...flags], conversations.map((one) => JSON.stringify(one)).join("\n"))

/** Turns that alternate between the user and the assistant. */
export const chat = (...contents: Array<string>) =>
  contents.map((content, index) => ({ role: index % 2 === 0 ? "user" : "assistant", content }))

export const serve = async (home: string, ...args: Array<string>) => {
  const port = args.includes("--port") ? [] : ["--port", "0"]
  const viewer = await startViewer(bin, ["--no-open", ...port, ...args], { home })
  onTestFinished(viewer.stop)
  return viewer
}

/** A new browser profile at a link. Its test fails on a script's error, a breach of the policy, or a request elsewhere. */
export const open = async (url: string, options?: BrowserContextOptions) => {
  const browser = await (launched ??= launchChromium())
  const context = await browser.newContext({ locale: "en-GB", timezoneId: "UTC", ...options })
  const faults: Array<string> = []
  context.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) faults.push(`a request for ${request.url()}`)
  })
  context.on("weberror", (error) => faults.push(String(error.error())))
  context.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`))
  context.on("console", (message) => {
    if (message.type() === "error" && !message.text().startsWith("Failed to load resource")) faults.push(message.text())
  })
  onTestFinished(async () => {
    await context.close()
    expect(faults).toEqual([])
  })
  const page = await context.newPage()
  await page.goto(url)
  await page.locator("h1").waitFor()
  return page
}

/** Types a `#…` into the address bar. */
export const visit = (page: Page, hash: string) => page.goto(new URL(hash, page.url()).href)

/** The page at a link, over a new memory of these conversations. */
export const viewing = async (conversations: ReadonlyArray<object>, hash = "#/", options?: BrowserContextOptions) => {
  const { home } = sandbox()
  if (conversations.length > 0) archive(home, conversations)
  const viewer = await serve(home)
  const page = await open(viewer.url, options)
  await visit(page, hash)
  return { page, home, viewer }
}

export const hashOf = (page: Page) => new URL(page.url()).hash

/** Waits for the text that can be seen in the view. */
export const expectText = (page: Page) => expect.poll(() => page.locator("main").innerText())

export const expectTexts = (locator: Locator) => expect.poll(() => locator.allInnerTexts())

/** Whether a reader sees the element's start: it is on the screen, and under no bar. */
export const isInSight = (locator: Locator) =>
  locator.evaluate((element) => {
    const { left, top } = element.getClientRects()[0]!
    return element.contains(document.elementFromPoint(left + 3, top + 3))
  })

/** What axe finds serious or critical, and whether the page is wider than its window. */
export const barriersIn = async (page: Page) => {
  await page.evaluate(axe.source)
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ preload: false })")
  const isTooWide = await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)
  return [
    ...violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    ...(isTooWide ? ["it scrolls sideways"] : []),
  ]
}
