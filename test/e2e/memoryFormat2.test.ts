// What every later release must still do with a store of format 2. The samples are never made anew.
import { copyFileSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { json as readJson } from "node:stream/consumers"
import { expect, it, onTestFinished } from "vitest"
import { serve } from "../support/loopback.ts"
import { pgvectorBin, startPostgres } from "../support/postgres.mjs"
import { root, sandbox, tempDir } from "../support/sandbox.ts"
import { embedByTopic } from "../support/topicModel.ts"
import { turnsLine } from "./sessions.ts"

const released = join(root, "test/fixtures/memory-format-2")
const backup = readFileSync(`${released}.jsonl`, "utf8")

const opensWhole = async (store: string) => {
  const url = await serve(async (request, response) => {
    const { input } = (await readJson(request)) as { input: Array<string> }
    const data = embedByTopic(input)
    response.setHeader("content-type", "application/json").end(JSON.stringify({ model: "m", data }))
  })
  const { forkleaf, json } = sandbox()
  const env = { FORKLEAF_STORE: store, OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: "for-the-mock" }
  const run = (...args: Array<string>) => json(args, { env })

  expect((await forkleaf(["export"], { env })).stdout).toBe(backup)
  expect(await run("check")).toEqual({ sessions: 4, summaries: 1, tombstones: 1, problems: [] })
  expect(await run("exclude")).toEqual({ excluded: ["acme"] })
  for (const query of ["cafe", "retry count", "npm run census", "4be1f09"])
    expect((await run("search", "--words", query)).hits).toMatchObject([{ sessionId: "pond" }])
  expect((await run("search", "otter", "--namespace", "tenant")).hits).toHaveLength(1)
  expect((await run("list", "--file", "count.ts")).sessions).toMatchObject([{ sessionId: "pond" }])

  // The stored vectors are used as they are, and only the session that had none is embedded.
  expect(await run("search", "bird")).toMatchObject({ meaning: true, hits: [{ sessionId: "pond" }] })
  expect(await run("embed")).toMatchObject({ model: "openai:mock", embedded: 1, pending: 0 })

  const stdin = turnsLine("again", ["Try marmalade-7 now."]) + turnsLine("gone", ["Back?"])
  expect(await json(["archive", "-"], { env, stdin })).toMatchObject({ added: 1, forgotten: 1 })
  expect((await run("show", "again")).turns).toMatchObject([{ content: "Try [REDACTED secret] now." }])
  expect((await run("forget", "pond")).sessionIds.toSorted()).toEqual(["helper", "pond"])
  expect(await run("check")).toMatchObject({ problems: [] })
}

it("opens on SQLite", async () => {
  const store = join(tempDir(), "memory.db")
  copyFileSync(`${released}.db`, store)
  await opensWhole(store)
})

it.skipIf(!pgvectorBin)("opens on PostgreSQL", async () => {
  const server = await startPostgres({ bin: pgvectorBin })
  onTestFinished(() => server.remove())
  const url = server.createDatabase()
  server.psql(url, `\\i ${released}.sql`)
  await opensWhole(url)
})

it("restores its export", async () => {
  const { forkleaf, json } = sandbox()
  await json(["archive", `${released}.jsonl`])
  expect((await forkleaf(["export"])).stdout).toBe(backup)
})
