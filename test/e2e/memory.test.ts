import { spawnSync } from "node:child_process"
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { DatabaseSync } from "@photostructure/sqlite"
import { describe, expect, it } from "vitest"
import { slow } from "../support/effort.ts"
import { bin, root, sandbox } from "../support/sandbox.ts"

const session = (sessionId: string, day: string, ...contents: Array<string>) => ({
  sessionId,
  project: "garden",
  turns: contents.map((content, index) => ({
    role: index % 2 ? "assistant" : "user",
    content,
    timestamp: `${day}T12:00:00.000Z`,
  })),
})

const withMemory = async (...extra: Array<object>) => {
  const box = sandbox()
  const sessions = [
    session("ferns", "2025-03-04", "When do I water the ferns?", "Water them on Fridays.", "Thanks"),
    session("roses", "2025-04-20", "Prune the roses", "Done, and they got water."),
    ...extra,
  ]
  await box.json(["archive", "-"], { stdin: sessions.map((one) => JSON.stringify(one)).join("\n") })
  return box
}

describe("the memory commands", () => {
  it("search prints each passage and how to open it", async () => {
    const { forkleaf, json } = await withMemory()
    expect((await forkleaf(["search", "on", "friday"])).stdout).toBe(
      "When do I water the ferns?  2025-03-04  garden\n  assistant: Water them on Fridays.\n  forkleaf show ferns --turns 1-3\n",
    )
    const ids = async (...flags: Array<string>) =>
      (await json(["search", "water", ...flags])).hits.map((hit: { sessionId: string }) => hit.sessionId)
    expect(await ids("--since", "2025-04")).toEqual(["roses"])
    expect(await ids("--until", "2025-03-04")).toEqual(["ferns"])
    expect(await ids("--until", "March 2025")).toEqual(["ferns"])
    expect(await ids("--since", "2 weeks ago")).toEqual([])
    expect(await ids("--exclude", "ferns", "--project", "garden", "--limit", "1")).toEqual(["roses"])
    expect(await ids("--namespace", "other")).toEqual([])
  })

  it("tree, seal and show walk from the top to a turn", slow, async () => {
    const { forkleaf, json } = await withMemory()
    expect((await forkleaf(["tree"])).stdout).toBe(
      "garden\n├─ 2025-04-20  Prune the roses  2 turns  roses\n└─ 2025-03-04  When do I water the ferns?  3 turns  ferns\n",
    )
    const [id] = (await json(["seal", "--force"])).newSummaryIds
    expect((await json(["tree"])).nodes).toMatchObject([{ id, kind: "summary" }])
    expect((await forkleaf(["show", id])).stdout).toContain("- 2025-04-20 Prune the roses")
    const { nodes } = await json(["tree", id])
    expect(nodes).toMatchObject([{ kind: "leaf" }, { kind: "leaf" }])
    expect((await json(["show", nodes[1].id, "--turns", "2-2"])).turns).toEqual([
      { number: 2, role: "assistant", content: "Water them on Fridays.", timestamp: "2025-03-04T12:00:00.000Z" },
    ])
  })

  it("forget keeps a session out until it is undone, and check reports damage", slow, async () => {
    const { forkleaf, json, home } = await withMemory()
    const stdin = JSON.stringify(session("ferns", "2025-03-04", "Again"))
    expect(await json(["forget", "ferns"])).toEqual({ sessionIds: ["ferns"], erased: true })
    expect(await json(["archive", "-"], { stdin })).toMatchObject({ forgotten: 1 })
    expect(await json(["forget", "ferns", "--undo"])).toEqual({ sessionIds: ["ferns"] })
    expect(await json(["archive", "-"], { stdin })).toMatchObject({ added: 1 })

    expect((await forkleaf(["check"])).stdout).toBe("2 sessions, 0 summaries, 0 tombstones: no problems.\n")
    const database = new DatabaseSync(join(home, ".local/share/forkleaf/memory.db"))
    database.exec("DELETE FROM forkleaf_pages")
    database.close()
    expect(await forkleaf(["check"])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('session "roses" is not in the index'),
    })
  })

  it("stored text never reaches the terminal as escape codes", slow, async () => {
    const hostile = "\u001b]0;title\u0007\u009b2J\r alarm $(x) '"
    const { forkleaf } = await withMemory({
      sessionId: hostile,
      project: hostile,
      title: hostile,
      turns: [{ role: hostile, content: hostile }],
    })
    for (const args of [
      ["search", "alarm"],
      ["search", "alarm", "--json"],
      ["tree"],
      ["show", hostile],
      ["export"],
      ["forget", hostile],
      ["show", hostile],
    ]) {
      const { stdout, stderr } = await forkleaf(args)
      expect(stdout + stderr).toContain("alarm")
      expect((stdout + stderr).replaceAll("\n", "")).not.toMatch(/\p{Cc}/u)
    }
  })

  it("the store is --store, else FORKLEAF_STORE, else under XDG_DATA_HOME", async () => {
    const { json, home } = sandbox()
    const env = { XDG_DATA_HOME: join(home, "data"), FORKLEAF_STORE: "~/env.db" }
    const made = () =>
      ["flag.db", "env.db", "data/forkleaf/memory.db"].filter((name) => existsSync(join(home, name))).length
    for (const [index, [args, unset]] of (
      [
        [["--store", "flag.db"], {}],
        [[], {}],
        [[], { FORKLEAF_STORE: "" }],
      ] as const
    ).entries()) {
      await json(["tree", ...args], { env: { ...env, ...unset } })
      expect(made()).toBe(index + 1)
    }
  })
})

describe("every command", () => {
  it("fails with one message and exit code 1, or 2 for bad usage", slow, async () => {
    const { forkleaf, home } = await withMemory()
    writeFileSync(join(home, "notes.txt"), "Not a database\n".repeat(20))
    const cases = [
      [["show", "nobody"], 1, "NodeNotFound"],
      [["tree", "nobody"], 1, "NodeNotFound"],
      [["search", "x", "--store", "notes.txt"], 1, "StoreError"],
      [["search"], 2, "UsageError"],
      [["search", "x", "--limit", "0"], 2, "UsageError"],
      [["search", "x", "--since", "01/02/2025"], 2, "UsageError"],
      [["search", "x", "--since", "2025-02-30"], 2, "UsageError"],
      [["show", "ferns", "--turns", "3-1"], 2, "UsageError"],
      [["serch"], 2, "UsageError"],
      [["--bogus", "x", "hook"], 1, "UsageError"],
    ] as const
    for (const [args, code, _tag] of cases) {
      expect(await forkleaf(args)).toEqual({ code, stdout: "", stderr: expect.stringMatching(/^forkleaf: .+\n$/) })
      expect(JSON.parse((await forkleaf([...args, "--json"])).stdout)).toEqual({
        error: { _tag, message: expect.any(String) },
      })
    }
  })

  it("takes a value or a phrase with a leading dash as text", async () => {
    const { json } = await withMemory({ ...session("frost", "2025-01-01", "It was -5 degrees"), project: "--help" })
    for (const query of [["-5 degrees"], ["--", "-5"]]) {
      expect((await json(["search", "--project", "--help", ...query])).hits).toMatchObject([{ sessionId: "frost" }])
    }
  })

  it("mends a code cache that V8 rejects", async () => {
    const { startNode, home } = sandbox()
    cpSync(dirname(bin), join(home, "bin"), { recursive: true, filter: (file) => !file.includes(".cache") })
    const run = () => startNode([join(home, "bin/forkleaf.js"), "check", "--help"]).done
    const first = await run()
    const caches = readdirSync(join(home, "bin")).flatMap((name) =>
      name.endsWith(".cache") ? join(home, "bin", name) : [],
    )
    for (const cache of caches) writeFileSync(cache, "spoilt")
    expect([await run(), await run()]).toEqual([first, first])
    expect(new Set(caches.map((cache) => readFileSync(cache, "latin1") === "spoilt"))).toEqual(new Set([false]))
  })

  it("gives a slow reader all of a result, and fails if the result cannot be written", slow, async () => {
    const { env, home, json } = sandbox()
    const said = "plums ".repeat(50_000)
    await json(["archive", "-"], { stdin: JSON.stringify(session("long", "2026-03-02", said)) })
    const shell = (line: string) =>
      spawnSync("sh", ["-c", `"$0" "$1" ${line}`, process.execPath, bin], { env, cwd: home, encoding: "utf8" })
    expect(shell("export | (sleep 0.5; cat)").stdout).toContain(said.trim())
    // A file that is open only for reading stands for a full disk.
    writeFileSync(join(home, "out"), "")
    expect(shell("search plums 1< out")).toMatchObject({ status: 1, stderr: expect.stringContaining("cannot write") })
  })

  it("has --help and --version", async () => {
    const { forkleaf } = sandbox()
    expect((await forkleaf(["--version"])).stdout).toContain(
      JSON.parse(readFileSync(join(root, "package.json"), "utf8")).version,
    )
    expect(await forkleaf(["search", "--help"])).toMatchObject({ code: 0, stdout: expect.stringContaining("--since") })
    expect((await forkleaf(["--help"])).stdout).toMatch(/^Your conversations:[^]* search [^]*^Your agents:\n  run /m)
  })
})
