// Chromium and a running viewer, for the browser tests, the benchmark and the README's screenshot.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"
import { createInterface } from "node:readline"
import { chromium } from "playwright-core"

const NAMES = ["chromium", "chromium-browser", "google-chrome"]

/** `FORKLEAF_CHROMIUM`, else the first on the PATH. */
const chromiumPath =
  process.env.FORKLEAF_CHROMIUM ||
  NAMES.flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name))).find(
    existsSync,
  )

export const hasChromium = chromiumPath !== undefined

export const launchChromium = (...more) => {
  if (!hasChromium) throw new Error("Chromium is not on the PATH. Install it, or name it in FORKLEAF_CHROMIUM.")
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
  return chromium.launch({ executablePath: chromiumPath, args: [...args, ...more] })
}

/** Runs `forkleaf view` with `home` as its home folder, and waits until it listens. */
export const startViewer = async (bin, args, { home, cwd = home, env = {} }) => {
  const child = spawn(process.execPath, [bin, "view", "--json", ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1", ...env },
    stdio: ["ignore", "pipe", "inherit"],
  })
  const ended = once(child, "exit")
  const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next()
  const { url, error } = JSON.parse(line)
  if (error) throw new Error(error.message)
  const stop = async () => {
    child.kill("SIGINT")
    await ended
  }
  return { url, origin: new URL(url).origin, pid: child.pid, stop }
}
