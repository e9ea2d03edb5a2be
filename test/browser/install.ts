import { execFileSync } from "node:child_process"
import { mkdtempSync, realpathSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { launchChromium } from "../support/browser.mjs"

/** Packs the package and installs it as users do. While working on the page, `FORKLEAF_BIN` can name a built command. */
export const setup = async () => {
  // With no browser, fail now.
  await (await launchChromium()).close()
  if (process.env.FORKLEAF_BIN) return undefined

  const prefix = realpathSync(mkdtempSync(join(tmpdir(), "forkleaf-browser-")))
  const npm = (...args: Array<string>) => execFileSync("npm", args, { encoding: "utf8", stdio: "pipe" }).trim()
  const tarball = join(prefix, npm("pack", "--silent", "--pack-destination", prefix))
  npm("install", "--global", "--prefix", prefix, "--no-audit", "--no-fund", "--prefer-offline", tarball)
  process.env.FORKLEAF_BIN = join(prefix, "bin/forkleaf")
  return () => rmSync(prefix, { recursive: true, force: true })
}
