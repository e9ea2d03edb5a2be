import { once } from "node:events"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { type AddressInfo, connect, createServer } from "node:net"
import { join } from "node:path"
import { expect, it, onTestFinished, vi } from "vitest"
import { startViewer } from "../support/browser.mjs"
import { sandbox } from "../support/sandbox.ts"
import { archive, barriersIn, chat, expectText, hashOf, open, serve, viewing, visit } from "./support.ts"

const garden = [{ sessionId: "garden", turns: chat("The fern is drooping.") }]

it("the token leaves the address bar, serves other tabs, and is no cookie", async () => {
  const { home } = sandbox()
  archive(home, garden)
  const { url, origin } = await serve(home, "gard")
  const page = await open(url)
  await expectText(page).toContain("The fern is drooping.")
  expect(hashOf(page)).toBe("#/session/garden")
  expect(await page.context().cookies()).toEqual([])

  const other = await page.context().newPage()
  await other.goto(`${origin}/#/?token=stale`)
  await expectText(other).toContain("fern")
})

it("with no token, or a wrong one, the page says which link to open, and that works in the same tab", async () => {
  const { viewer } = await viewing(garden)
  for (const hash of ["#/", "#/session/garden?token=wrong", "#/agents"]) {
    const page = await open(`${viewer.origin}/${hash}`)
    await expectText(page).toMatch(/needs its token[^]*"forkleaf view" printed/)
    expect(await barriersIn(page)).toEqual([])
    await page.goto(viewer.url)
    await expectText(page).toContain("fern")
  }
})

/** The link that a stand-in for the launcher was given. */
const launchedLink = async (exitCode: number) => {
  const { home } = sandbox()
  archive(home, garden)
  const BROWSER = join(home, "browser")
  writeFileSync(BROWSER, `#!/bin/sh\nprintf %s "$1" > opening; mv opening opened; exit ${exitCode}\n`, { mode: 0o755 })
  onTestFinished((await startViewer(process.env.FORKLEAF_BIN, ["--port", "0"], { home, env: { BROWSER } })).stop)
  await vi.waitUntil(() => existsSync(join(home, "opened")), 30_000)
  return readFileSync(join(home, "opened"), "utf8")
}

it("the launcher's link works once, and never if the launcher failed", async () => {
  const [failed, link] = [await launchedLink(1), await launchedLink(0)]
  const first = await open(link)
  await first.reload()
  await expectText(first).toContain("fern")
  await expectText(await open(link)).toContain("needs its token")
  await expectText(await open(failed)).toContain("needs its token")
})

it("works through a forwarded port, under another loopback name", async () => {
  const { viewer } = await viewing(garden)
  const url = new URL(viewer.url)
  const port = Number(url.port)
  const forwarder = createServer((near) => {
    const far = connect(port, "127.0.0.1").on("error", () => near.destroy())
    near
      .on("error", () => far.destroy())
      .pipe(far)
      .pipe(near)
  })
  onTestFinished(() => void forwarder.close())
  await once(forwarder.listen(0, "127.0.0.1"), "listening")
  url.host = `localhost:${(forwarder.address() as AddressInfo).port}`
  await expectText(await open(url.href)).toContain("fern")
})

it("a stopped server leaves the page readable, and a new run's link revives it", async () => {
  const { page, viewer, home } = await viewing(garden, "#/session/garden")
  await expectText(page).toContain("user")
  await viewer.stop()
  await expectText(page).toMatch(/The server has stopped.*Run "forkleaf view" again[^]*The fern is drooping/)
  expect(await barriersIn(page)).toEqual([])

  archive(home, [{ sessionId: "garden", turns: chat("The fern is drooping.", "Water it.") }])
  const again = await serve(home, "--port", new URL(viewer.url).port)
  await expectText(page).toContain("needs its token")
  await (await page.context().newPage()).goto(again.url)
  await expectText(page).toContain("Water it.")
  await expectText(page).not.toContain("needs its token")
})

it("no repository, an unknown id and an unknown view each say what to do", async () => {
  const { page } = await viewing(garden)
  const advice = {
    "#/agents": /No repository[^]*--repo/,
    "#/session/nothing": /has the id "nothing". Search/,
    "#/agent/x": /No repository/,
    "#/nowhere": /No such page[^]*Go to the sessions/,
  }
  for (const [hash, words] of Object.entries(advice)) {
    await visit(page, hash)
    await expectText(page).toMatch(words)
    expect(await barriersIn(page)).toEqual([])
  }
})
