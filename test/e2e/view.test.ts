import { once } from "node:events"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { type AddressInfo, connect, createServer } from "node:net"
import { join } from "node:path"
import { expect, it, onTestFinished, vi } from "vitest"
import { bin, sandbox } from "../support/sandbox.ts"

/** Takes a port of this machine. If another program has it already, that does as well. */
const take = async (port: number) => {
  const server = createServer().listen(port, "127.0.0.1")
  onTestFinished(() => void server.close())
  await once(server, "listening").catch(() => {})
  return (server.address() as AddressInfo | null)?.port
}

it("moves off a taken default port, gives the launcher a link of its own, and ends on Ctrl-C", async () => {
  const { home, startNode } = sandbox()
  await take(5323)
  writeFileSync(join(home, "browser"), '#!/bin/sh\necho "$@" > opening; mv opening opened\n', { mode: 0o755 })
  const { child, done } = startNode([bin, "view", "--json"], { env: { BROWSER: join(home, "browser") } })
  onTestFinished(() => void child.kill())
  const url = new URL(JSON.parse(String(await once(child.stdout, "data"))).url)
  expect(url.href).toMatch(/^http:\/\/127\.0\.0\.1:(?!5323\/)\d+\/#\/\?token=[\w-]{32}$/)
  expect(await (await fetch(url)).text()).toContain("page.js")

  await vi.waitUntil(() => existsSync(join(home, "opened")), 30_000)
  const opened = new URL(readFileSync(join(home, "opened"), "utf8"))
  expect(opened.origin).toBe(url.origin)
  expect(opened.hash).not.toBe(url.hash)

  // A request that never ends would hold up a graceful close for a minute.
  const unfinished = connect(Number(url.port), "127.0.0.1").on("error", () => {})
  await new Promise((resolve) => unfinished.write("GET / HTTP/1.1\r\n", resolve))
  child.kill("SIGINT")
  expect(await done).toMatchObject({ code: 130, stdout: `${JSON.stringify({ url })}\n`, stderr: "" })
}, 50_000)

it("says what to do about a taken port that was asked for, and an unknown id", async () => {
  const { forkleaf } = sandbox()
  expect(await forkleaf(["view", "--no-open", "--port", String(await take(0))])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/another program has it.*--port 0/),
  })
  expect(await forkleaf(["view", "nothing", "--no-open"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has the id "nothing"'),
  })
})
