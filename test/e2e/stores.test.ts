import { spawnSync } from "node:child_process"
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { slow } from "../support/effort.ts"
import { postgresBin, startPostgres } from "../support/postgres.mjs"
import { bin, root, sandbox, tempDir } from "../support/sandbox.ts"

const lines = (text: string) => text.split("\n").filter(Boolean)
const newFile = () => join(tempDir(), "memory.db")
const released = join(root, "test/fixtures/memory-format-1")

const race = async (store: string, workers: number) => {
  const { startNode, forkleaf, json } = sandbox()
  const runs = Array.from({ length: workers }, (_, worker) => {
    const { child, done } = startNode([join(root, "test/support/archiveWorker.mjs"), store, `${worker}`, "40"])
    let acknowledged = 0
    // Every fourth dies a moment after some acknowledgements, most likely inside a transaction.
    child.stdout.on("data", (chunk) => {
      acknowledged += lines(String(chunk)).length
      if (worker % 4 === 0 && acknowledged > 6 + worker) setTimeout(() => child.kill("SIGKILL"), worker)
    })
    return done
  })
  const results = await Promise.all(runs)
  expect(results.map(({ stderr }) => stderr).join("")).toBe("")
  expect(results.filter((_, worker) => worker % 4 !== 0).every(({ code }) => code === 0)).toBe(true)
  expect(results.some(({ code }) => code === null)).toBe(true)

  const sessions = lines((await forkleaf(["export", "--store", store])).stdout).map((line) => JSON.parse(line))
  const ids = sessions.map((session) => session.sessionId)
  expect(ids).toEqual(expect.arrayContaining(results.flatMap(({ stdout }) => lines(stdout))))
  expect(new Set(ids).size).toBe(ids.length)
  for (const { sessionId, turns } of sessions) expect(turns).toHaveLength(sessionId === "shared" ? 40 : 1)
  expect(await json(["check", "--store", store])).toMatchObject({ sessions: ids.length, problems: [] })
}

/** Pipes the export of one store into another, and expects the same export from both. */
const move = async (from: string, to: string) => {
  const { forkleaf, json } = sandbox()
  const { stdout } = await forkleaf(["export", "--store", from])
  expect(stdout).toBe(readFileSync(`${released}.jsonl`, "utf8"))
  await json(["archive", "-", "--store", to], { stdin: stdout })
  expect((await forkleaf(["export", "--store", to])).stdout).toBe(stdout)
}

const releasedFile = () => {
  const store = newFile()
  copyFileSync(`${released}.db`, store)
  return store
}

/** What every later release must still do with a store that an earlier one wrote. */
const opensWhole = async (store: string) => {
  const { forkleaf, json } = sandbox()
  const run = (...args: Array<string>) => json([...args, "--store", store])
  expect((await forkleaf(["export", "--store", store])).stdout).toBe(readFileSync(`${released}.jsonl`, "utf8"))
  expect(await run("check")).toEqual({ sessions: 54, summaries: 3, tombstones: 1, problems: [] })
  for (const query of ["cafe", "北京", "retry count", "swim"])
    expect((await run("search", query)).hits).toMatchObject([{ sessionId: "odd" }])
  expect((await run("search", "otter", "--namespace", "tenant")).hits).toHaveLength(1)
  expect(await run("show", "archivist:4ad13163cadc5d054a034ff8e3fa29b4")).toMatchObject({
    sessionId: "grown",
    turnCount: 2,
  })
  const again = await json(["archive", `${released}.jsonl`, "--store", store])
  expect(again).toMatchObject({ added: 0, updated: 0, unchanged: 54 })

  // It has been migrated: a session gains its footprint, and the summaries can be made anew.
  const grown = lines(readFileSync(`${released}.jsonl`, "utf8"))
    .map((line) => JSON.parse(line))
    .find(({ sessionId }) => sessionId === "grown")
  const footprint = { files: ["a.ts"], commands: [], commits: [] }
  await json(["archive", "-", "--store", store], { stdin: JSON.stringify({ footprint, ...grown }) })
  expect((await run("list", "--file", "a.ts")).sessions).toMatchObject([{ sessionId: "grown" }])
  expect(await run("search", "retyr")).toMatchObject({ corrected: "retry" })
  await run("seal", "--rebuild")
  expect(await run("check")).toMatchObject({ sessions: 54, problems: [] })
}

describe("SQLite", () => {
  it("takes 12 processes at once, some sealing and some killed", slow, () => race(newFile(), 12))

  it("opens a store of format 1", () => opensWhole(releasedFile()))

  it("exports to an empty store the same sessions, turns and tombstones", () => move(releasedFile(), newFile()))

  it("restores odd ids, roles, words and times exactly", async () => {
    const { forkleaf, json } = sandbox()
    const texts = [
      "",
      " ",
      "\0\ud800\u2028\ufeff",
      "__proto__",
      "Tool",
      "title",
      "<think>x</think>",
      '"turns":[',
      "null",
    ]
    const times = [-8.64e15, -62e12, -1, 0, 951_782_400_000, 253_402_300_800_000, 8.64e15].map((time) => new Date(time))
    const turns = texts.flatMap((text) => times.map((timestamp) => ({ role: text, content: text, timestamp })))
    const sessions = texts.map((text, index) => ({
      sessionId: text,
      project: text,
      title: text || "Untitled",
      source: text,
      parentSessionId: `gone ${text}`,
      timestamp: times[index % times.length],
      turns: [
        { role: text, content: text },
        { role: text, content: text },
      ],
    }))
    const backup = [
      ...sessions,
      { sessionId: "timed", turns: [...turns, ...turns] },
      { sessionId: "gone ", parentSessionId: "", forgotten: true, turns: [] },
    ].map((line) => JSON.stringify(line))
    const store = newFile()
    await json(["archive", "-", "--no-redact", "--store", store], { stdin: backup.join("\n") })
    expect(lines((await forkleaf(["export", "--store", store])).stdout)).toEqual(backup)
  })

  it("stays whole when the disk is full", slow, async () => {
    const { env, home, json } = sandbox()
    const store = releasedFile()
    const content = Array.from({ length: 100_000 }, (_, index) => `w${index}`).join(" ")
    writeFileSync(join(home, "big.jsonl"), JSON.stringify({ sessionId: "big", turns: [{ role: "user", content }] }))
    const args = [process.execPath, bin, "archive", join(home, "big.jsonl"), "--store", store]
    const { status, stderr } = spawnSync("sh", ["-c", 'ulimit -f 800 && exec "$@"', "sh", ...args], {
      env,
      encoding: "utf8",
    })
    expect([status, stderr]).toEqual([1, expect.stringContaining("over a quota")])
    await opensWhole(store)
    expect(await json(args.slice(2))).toMatchObject({ added: 1 })
  })

  it("makes no file of a connection string, and prints no password from one", async () => {
    const { forkleaf, home } = sandbox()
    const host = join(home, "no-server")
    const runs = await Promise.all([
      forkleaf(["check", "--store", `host=${host} port=1 password=plum`]),
      forkleaf(["check", "--store", `Host=${host};Password=plum`]),
      forkleaf(["check", "--store", `"postgres://me:plum@/m?host=${host}"`]),
      forkleaf(["--store", `host=${host}`, "password=plum", "check"]),
    ])
    expect(runs.map(({ code }) => code)).toEqual([1, 1, 1, 2])
    expect(JSON.stringify(runs)).not.toContain("plum")
    expect((await forkleaf(["check", "--store", "./host=a.db"])).code).toBe(0)
    expect(readdirSync(home)).toEqual(["host=a.db"])
  })

  it("never loads the PostgreSQL driver", slow, async () => {
    const { startNode, home } = sandbox()
    const hooks =
      "export const resolve = (name, context, next) => (/sql-pg/.test(name) ? process.exit(9) : next(name, context))"
    writeFileSync(join(home, "hooks.mjs"), hooks)
    const register = `data:text/javascript,import { register } from "node:module"; register("file://${home}/hooks.mjs")`
    const { code } = await startNode([
      "--import",
      register,
      join(root, "test/support/archiveWorker.mjs"),
      newFile(),
      "1",
      "1",
    ]).done
    expect(code).toBe(0)
  })
})

describe.skipIf(!postgresBin)("PostgreSQL", () => {
  let server: Awaited<ReturnType<typeof startPostgres>>
  beforeAll(async () => void (server = await startPostgres()))
  afterAll(() => server.remove())

  it("takes 8 processes at once, migrating, archiving and sealing", slow, async () => {
    await race(server.createDatabase(), 8)
    expect(server.log()).not.toMatch(/ERROR|deadlock/)
  })

  it("opens a store of format 1", async () => {
    const url = server.createDatabase()
    server.psql(url, `\\i ${released}.sql`)
    await opensWhole(url)
  })

  it("lets a role that may only read use format 1 as it is, and format 3 once its owner has migrated it", async () => {
    const { forkleaf, json } = sandbox()
    const url = server.createDatabase()
    server.psql(url, `\\i ${released}.sql`)
    server.psql(
      url,
      `CREATE ROLE "a reader" LOGIN PASSWORD '${server.password}'; GRANT SELECT ON ALL TABLES IN SCHEMA public TO "a reader"`,
    )
    const asReader = ["--store", url.replace("//forkleaf:", "//a%20reader:")]
    for (const format of ["1", "3"]) {
      expect((await forkleaf(["export", ...asReader])).stdout).toBe(readFileSync(`${released}.jsonl`, "utf8"))
      expect((await json(["search", "retry count", ...asReader])).hits).toMatchObject([{ sessionId: "odd" }])
      expect((await forkleaf(["exclude", "shop", ...asReader])).stderr).toContain("No access")
      expect(server.psql(url, "SELECT version FROM forkleaf_format")).toBe(format)
      await json(["check", "--store", url])
    }
  })

  it("takes a memory from SQLite, and gives it back", async () => {
    const url = server.createDatabase()
    await move(releasedFile(), url)
    await move(url, newFile())
  })

  it("never prints the password", async () => {
    const { forkleaf } = sandbox()
    const url = server.createDatabase()
    await forkleaf(["archive", `${released}.jsonl`], { env: { FORKLEAF_STORE: url } })
    const runs = [
      await forkleaf(["search", "cafe", "--store", url]),
      await forkleaf(["forget", "odd", "--store", url.replace(`:${server.password}`, "")], {
        env: { PGPASSWORD: server.password },
      }),
      await forkleaf(["tree", "--store", url.replace(server.password, `${server.password}x`)]),
      await forkleaf(["tree", "--json", "--store", server.urlOf("nowhere")]),
    ]
    expect(runs.map(({ code }) => code)).toEqual([0, 0, 1, 1])
    expect(JSON.stringify(runs)).not.toContain(server.password)
  })
})
