import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/testing/TestClock"
import { MemoryTree } from "forkleaf/memory-tree"
import { slow } from "../../../test/support/effort.ts"
import { fingerprint } from "../../../test/support/fingerprint.ts"
import { family } from "../../git-layer/test/support.ts"
import { newKeys } from "../src/server/auth.ts"
import { routes, tokenOf, viewerOf } from "./support.ts"

const dataRoutes = routes.filter(({ path }) => path !== "/api/enter")

/** Has what any route needs, since each ignores the rest. */
const queryFor = (id: string) => ({
  id,
  q: "fern",
  text: "fern",
  exact: "false",
  words: "false",
  retired: "true",
  ...numbers,
})
const numbers = { limit: "9", last: "9", from: "1", to: "9" }

it("every route for data only reads, and refuses a missing or wrong token with the fix", async () => {
  const { send, token, oneTimeUrl } = await viewerOf(MemoryTree.layerMemory())
  expect(dataRoutes.length).toBeGreaterThan(10)
  const wrong = ["", "Bearer", `Bearer ${token.slice(1)}`, `Bearer ${token}x`, `Bearer ${tokenOf(oneTimeUrl)}`]
  for (const { method, path } of dataRoutes) {
    expect(method).toBe("GET")
    const attempts = [{}, { cookie: `token=${token}` }, ...wrong.map((authorization) => ({ authorization }))]
    for (const headers of attempts) {
      const { status, text } = await send(`${path}?token=${token}`, { headers })
      expect([path, status, JSON.parse(text).message]).toEqual([path, 401, expect.stringContaining('"forkleaf view"')])
    }
  }
})

it("every route, and the page, refuses a Host that is not a loopback name, whatever its port", async () => {
  const { send, token, url } = await viewerOf(MemoryTree.layerMemory())
  const { port } = new URL(url)
  const authorization = `Bearer ${token}`
  const foreign = [`shop.test:${port}`, "localhost.shop.test", "127.0.0.1.shop.test", "shop.test#@localhost", "0.0.0.0"]
  for (const { method, path } of [...routes, { method: "GET", path: "/" }]) {
    for (const host of foreign) {
      const headers = { host, authorization, "x-forwarded-host": "localhost" }
      expect(await send(path, { method, headers })).toMatchObject({
        status: 403,
        text: expect.stringContaining("ssh -L"),
      })
    }
  }
  for (const host of ["localhost:9", "LocalHost", "127.0.0.1:8080", "[::1]:9"])
    expect((await send("/api/memory/stats", { headers: { host, authorization } })).status).toBe(200)
})

it("the launcher's link buys the token once, and the printed link any number of times", async () => {
  const { send, token, oneTimeUrl } = await viewerOf(MemoryTree.layerMemory())
  const enter = (key: string) => send("/api/enter", { method: "POST", body: { key } })
  const racing = await Promise.all([enter(tokenOf(oneTimeUrl)), enter(tokenOf(oneTimeUrl))])
  expect(racing.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 401])
  expect(racing.filter(({ text }) => text.includes(token))).toHaveLength(1)
  expect(oneTimeUrl).not.toContain(token)
  expect([await enter(token), await enter(token), await enter("")].map(({ status }) => status)).toEqual([200, 200, 401])
})

it.effect("a ticket that no browser has used ends after two minutes", () =>
  Effect.gen(function* () {
    const [early, late] = [yield* newKeys, yield* newKeys]
    yield* TestClock.adjust("119 seconds")
    expect(yield* early.spendTicket).toBe(true)
    yield* TestClock.adjust("2 seconds")
    expect(yield* late.spendTicket).toBe(false)
  }),
)

it("serves the page's own files under a strict policy, and no other file", async () => {
  const { send } = await viewerOf(MemoryTree.layerMemory())
  const { text, headers } = await send("/")
  expect(text).toBe("the file index.html")
  expect(headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/)
  expect(headers).not.toHaveProperty("access-control-allow-origin")
  expect((await send("/api/memory/stats")).headers["cache-control"]).toBe("no-store")
  for (const path of [
    "/stray.txt",
    "/../beside.txt",
    "/%2e%2e/beside.txt",
    "/page.js/../../beside.txt",
    "/..%5cbeside.txt",
  ])
    expect([path, (await send(path)).status]).toEqual([path, 404])
})

it("no route changes the store or the repository, or reads another namespace", slow, async () => {
  const box = await family()
  const child = await box.fork()
  await box.agents.edit(child, { "a.txt": "the child's\n", "b.txt": "new\n" })
  await box.agents.edit(box.root, { "a.txt": "the root's\n" })
  const { get, archive } = await viewerOf(MemoryTree.layerSqlite({ path: join(box.home, "memory.db") }), box)
  await archive({ sessionId: "ours", turns: [{ role: "user", content: "Water the fern." }] })
  const theirs = { project: "hidden", source: "hidden", title: "hidden", parentSessionId: "ours" }
  await archive({ sessionId: "theirs", ...theirs, turns: [{ role: "user", content: "A hidden fern." }] }, "other")

  // Readers take their locks in this file.
  const files = () => ({ ...fingerprint(box.home), "memory.db-shm": "" })
  const before = files()
  const commit = box.git("rev-parse", child.branch)
  for (const { path } of dataRoutes) {
    const id = path.includes("agents") ? child.id : "ours"
    const own = await get(path, { ...queryFor(id), commit, namespace: "other" })
    expect([path, own.status]).toEqual([path, 200])
    expect(own.text + (await get(path, { ...queryFor("theirs"), commit })).text).not.toContain("hidden")
  }
  expect(files()).toEqual(before)
})
