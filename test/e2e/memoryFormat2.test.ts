// What every later release must still do with a store of format 2. The samples are never made anew.
import { copyFileSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { json as readJson } from "node:stream/consumers"
import { DatabaseSync } from "@photostructure/sqlite"
import { expect, it, onTestFinished } from "vitest"
import { slow } from "../support/effort.ts"
import { serve } from "../support/loopback.ts"
import { pgvectorBin, startPostgres } from "../support/postgres.mjs"
import { root, sandbox, tempDir } from "../support/sandbox.ts"
import { embedByTopic } from "../support/topicModel.ts"
import { save, turnsLine } from "./sessions.ts"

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

  // An export of format 2 had no lines of rules.
  expect((await forkleaf(["export"], { env })).stdout.replace(/^\{"sessionId":"","rules".*\n/gm, "")).toBe(backup)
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

it("opens on SQLite", slow, async () => {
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

it(
  "joins a project that was split when it gained an origin, and knows a chat that had no reply yet",
  slow,
  async () => {
    const { forkleaf, json, home } = sandbox()
    const store = join(tempDir(), "memory.db")
    const run = (...args: Array<string>) => json([...args, "--store", store])
    const chat = (...texts: Array<string>) =>
      save(
        join(home, "chat.json"),
        JSON.stringify(texts.map((content, at) => ({ role: at ? "assistant" : "user", content }))),
      )
    const footprint = { files: [], commands: [], commits: [], cwd: "/srv/shop" }
    const stdin =
      turnsLine("before", ["A heron"], { project: "/srv/shop" }) +
      turnsLine("after", ["An egret"], { project: "https://example.com/shop", footprint })
    await forkleaf(["archive", "-", chat("An ibis?"), "--store", store], { stdin })
    await run("seal", "--force")
    // Format 3 only adds to format 2, so this is what the last release would have written.
    const old = new DatabaseSync(store)
    old.exec(`DROP TABLE forkleaf_names; DROP TABLE forkleaf_kept_out; DROP TABLE forkleaf_settings;
    ALTER TABLE forkleaf_tombstones DROP COLUMN fingerprint; DELETE FROM forkleaf_chunks WHERE id LIKE 'opening:%';
    PRAGMA user_version = 2`)
    old.close()

    for (const project of ["shop", "/srv/shop"])
      expect((await run("list", "--project", project)).sessions).toHaveLength(2)
    expect(await run("archive", chat("An ibis?", "Yes."))).toMatchObject({ added: 0, updated: 1 })
    expect(await run("check")).toMatchObject({ sessions: 3, problems: [] })
  },
)

it("restores its export", async () => {
  const { forkleaf, json } = sandbox()
  await json(["archive", `${released}.jsonl`])
  expect((await forkleaf(["export"])).stdout).toBe(backup)
})
