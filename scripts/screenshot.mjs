// Makes the README's picture of the viewer, from made-up sessions.
import { execFileSync } from "node:child_process"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { launchChromium, startViewer } from "../test/support/browser.mjs"
import { madeUpSessions } from "../test/support/madeUp.mjs"

const bin = fileURLToPath(new URL("../dist/bin/forkleaf.js", import.meta.url))
const path = fileURLToPath(new URL("../docs/viewer.webp", import.meta.url))
const home = mkdtempSync(join(tmpdir(), "forkleaf-screenshot-"))
process.on("exit", () => rmSync(home, { recursive: true, force: true }))

const input = madeUpSessions.map((session) => JSON.stringify(session)).join("\n")
execFileSync(process.execPath, [bin, "archive", "-"], { input, env: { PATH: process.env.PATH, HOME: home } })

// Text without coloured edges makes a smaller file.
const browser = await launchChromium("--disable-lcd-text")
const viewer = await startViewer(bin, [madeUpSessions[0].sessionId, "--no-open", "--port", "0"], { home })
try {
  const page = await browser.newPage({ viewport: { width: 1140, height: 816 }, locale: "en-GB", timezoneId: "UTC" })
  await page.goto(viewer.url)
  await page.getByText("files edited").click()
  await page.locator(".outline [aria-current]").waitFor()
  await page.mouse.move(0, 0)
  await page.screenshot({ path, type: "webp", quality: 85 })
} finally {
  await Promise.all([browser.close(), viewer.stop()])
}
