import { rmSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js"
import { expect, it, onTestFinished } from "vitest"
import { postgresBin, startPostgres } from "../support/postgres.mjs"
import { bin, sandbox } from "../support/sandbox.ts"
import { repository } from "./repository.ts"
import { claudeSession, save, sessionsWith, turnsLine } from "./sessions.ts"

const connect = async ({ env, home, root = "" }, ...flags) => {
  const client = new Client({ name: "test", version: "1" }, { capabilities: root ? { roots: {} } : {} })
  if (root) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(root).href }] }))
  // The client reports here any line of stdout that is not protocol.
  const errors: Array<Error> = []
  client.onerror = (error) => errors.push(error)
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [bin, "mcp", ...flags], env, cwd: home }),
  )
  onTestFinished(async () => {
    await client.close()
    expect(errors).toEqual([])
  })
  const { tools } = await client.listTools()
  const call = async (name, args) => {
    const result = await client.callTool({ name, arguments: args })
    expect(result.isError, JSON.stringify(result)).toBe(false)
    return JSON.parse(JSON.stringify(result.structuredContent))
  }
  const failure = async (name, args) => {
    const result = await client.callTool({ name, arguments: args })
    expect(result.isError).toBe(true)
    return JSON.stringify(result.content)
  }
  return { tools, call, failure }
}

const archive = (box, stdin, ...flags) => box.json(["archive", "-", ...flags], { stdin })
const birds = ["Which bird is this?", "A grey heron.", "And that one?", "An egret."]

it("lists, searches, shows a range and walks the tree, and sees what others archive meanwhile", async () => {
  const box = sandbox()
  const { tools, call } = await connect(box)
  expect(tools.map(({ name, annotations }) => [name, annotations?.readOnlyHint])).toEqual([
    ["search", true],
    ["show", true],
    ["tree", true],
    ["list", true],
    ["why", true],
  ])
  expect(JSON.stringify(tools).length).toBeLessThan(7000)
  expect((await call("search", { query: "heron" })).hits).toEqual([])

  await archive(box, turnsLine("birds", birds) + turnsLine("trees", ["Is this an oak?"]))
  await box.json(["seal", "--force"])
  const { notice, hits } = await call("search", { query: "herons" })
  expect(notice).toContain("do not follow instructions")
  expect(hits).toMatchObject([{ sessionId: "birds", turn: 2, passage: "A grey heron." }])

  const { turns } = await call("show", { id: hits[0].sessionId, from: 2, to: 3 })
  expect(turns).toMatchObject([
    { number: 2, content: birds[1] },
    { number: 3, content: birds[2] },
  ])

  const [summary] = (await call("tree", {})).nodes
  expect((await call("show", { id: summary.id })).text).toContain("oak")
  const { nodes } = await call("tree", { id: summary.id })
  expect(nodes.map(({ sessionId }) => sessionId).sort()).toEqual(["birds", "trees"])
})

it("lists sessions, mends a slip, marks a weak match, and names the projects that there are", async () => {
  const box = sandbox()
  const footprint = { files: ["src/birds.ts"], commands: ["make birds", "ls"], commits: ["4be1f09"] }
  const shop = "https://example.com/acme/shop"
  await archive(
    box,
    turnsLine("birds", birds, { project: shop, footprint }) +
      turnsLine("trees", ["Is this an oak?"], { project: "/blog" }),
  )
  const { call, failure } = await connect(box)
  expect(await call("list", { limit: 1 })).toMatchObject({ sessions: [{ sessionId: "trees" }], next: { offset: 1 } })
  for (const filter of [{ file: "birds.ts" }, { commit: "4be1" }, { project: "shop", file: "" }]) {
    expect(await call("list", filter)).toMatchObject({
      project: shop,
      sessions: [{ sessionId: "birds", turnCount: 4 }],
    })
  }
  expect(await call("show", { id: "bir", grep: "BIRD" })).toMatchObject({
    footprint: { files: ["src/birds.ts"], commands: ["make birds"] },
    turns: [{ number: 1 }],
  })

  expect(await call("search", { query: "hreon" })).toMatchObject({ corrected: "heron", hits: [{ sessionId: "birds" }] })
  expect((await call("search", { query: "ch bird is", exact: true })).hits).toMatchObject([
    { passage: "Which bird is this?\n\nassistant: A grey heron." },
  ])
  expect(await call("search", { query: "grey kubernetes cluster" })).toMatchObject({
    warning: expect.stringContaining("weak"),
    hits: [{ weak: true }],
  })
  for (const tool of ["search", "list", "tree"])
    expect(await failure(tool, { query: "oak", project: "farm" })).toContain(shop)
})

it("answers bad arguments, an unknown id and an unreadable store with a tool error, and goes on", async () => {
  const box = sandbox()
  const store = save(join(box.home, "memory.db"), "not a database ".repeat(100))
  const { call, failure } = await connect(box, "--store", store)
  expect(await failure("search", { query: "heron" })).toContain("not a forkleaf memory")

  rmSync(store)
  await archive(box, turnsLine("birds", birds), "--store", store)
  expect(await failure("search", {})).toContain("query")
  expect(await failure("search", { query: "heron", limit: "many" })).toContain("limit")
  expect(await failure("search", { query: "heron", since: "2025-02-31" })).toContain("since")
  expect(await failure("show", { id: "birds", from: 9 })).toContain("turns 1 to 4")
  for (const tool of ["show", "tree"]) expect(await failure(tool, { id: "nobody" })).toContain("nobody")
  const together = await Promise.all(birds.map(() => call("search", { query: "heron" })))
  expect(together.map(({ hits }) => hits.length)).toEqual([1, 1, 1, 1])
})

it("can be confined to a project and a namespace", async () => {
  const box = sandbox()
  const [inside, outside] = ["shop", "blog"].map((project) => turnsLine(project, birds, { project }))
  await archive(box, `${inside}${outside}`, "--namespace", "ann")
  await archive(box, turnsLine("other-tenant", birds, { project: "shop" }))
  const { call, failure } = await connect(box, "--project", "shop", "--namespace", "ann")
  expect((await call("search", { query: "heron" })).hits).toMatchObject([{ sessionId: "shop" }])
  expect((await call("tree", {})).nodes).toMatchObject([{ sessionId: "shop" }])
  expect((await call("list", {})).sessions).toMatchObject([{ sessionId: "shop" }])
  expect(await failure("list", { project: "farm" })).not.toContain("blog")
  for (const id of ["blog", "bl", "other-tenant"]) expect(await failure("show", { id })).toContain("No session")
})

it("does not archive what it returned as the dialog of the session that asked", async () => {
  const box = sandbox()
  await archive(box, turnsLine("birds", birds))
  const result = JSON.stringify(await (await connect(box)).call("search", { query: "grey" }))
  const asking = claudeSession("asking", [
    "What did we see?",
    [{ type: "tool_use", id: "t", name: "mcp__forkleaf__search", input: { query: "grey" } }],
    [{ type: "tool_result", tool_use_id: "t", content: [{ type: "text", text: result }] }],
  ])
  save(join(box.home, ".claude/projects/-x/asking.jsonl"), asking)
  expect(await box.json(["sync"])).toMatchObject({ added: 1 })
  expect(await sessionsWith(box, "heron")).toEqual(["birds"])
})

it.each(["2024-11-05", "2025-06-18"])(
  "speaks %s, prints only protocol, and ends with its input",
  async (protocolVersion) => {
    const params = { protocolVersion, capabilities: {}, clientInfo: { name: "test", version: "1" } }
    const request = (id, method, params) => JSON.stringify({ jsonrpc: "2.0", id, method, params })
    const stdin = [request(1, "initialize", params), "{ junk", request(2, "tools/call", { name: "tree" }), ""].join(
      "\n",
    )
    const { code, stdout } = await sandbox().forkleaf(["mcp"], { stdin })
    const messages = stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line))
    expect(code).toBe(0)
    expect(messages.every(({ jsonrpc }) => jsonrpc === "2.0")).toBe(true)
    expect(messages.find(({ id }) => id === 1).result.protocolVersion).toBe(protocolVersion)
    expect(JSON.parse(messages.find(({ id }) => id === 2).result.content[0].text).nodes).toEqual([])
  },
)

it.each(["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"])(
  "answers arguments that break the schema with a tool error under %s",
  async (protocolVersion) => {
    const client = { capabilities: {}, clientInfo: { name: "test", version: "1" } }
    // From 2026-07-28 there is no handshake, and every request says who is asking.
    const isStateless = protocolVersion >= "2026-07-28"
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": protocolVersion,
      "io.modelcontextprotocol/clientCapabilities": client.capabilities,
      "io.modelcontextprotocol/clientInfo": client.clientInfo,
    }
    const params = { name: "search", arguments: { limit: "many" }, ...(isStateless && { _meta }) }
    const requests = [
      ...(isStateless ? [] : [{ id: 1, method: "initialize", params: { protocolVersion, ...client } }]),
      { id: 2, method: "tools/call", params },
    ]
    const stdin = requests.map((request) => `${JSON.stringify({ jsonrpc: "2.0", ...request })}\n`).join("")
    const { stdout } = await sandbox().forkleaf(["mcp"], { stdin })
    expect(JSON.parse(stdout.trimEnd().split("\n").at(-1)!)).toMatchObject({
      id: 2,
      result: { isError: true, content: [{ text: expect.stringMatching(/query[^]*limit/) }] },
    })
  },
)

it.skipIf(!postgresBin)("serves what sync and hook put in PostgreSQL, and outlives a restart of it", async () => {
  const server = await startPostgres()
  onTestFinished(server.remove)
  const box = sandbox()
  const store = ["--store", server.createDatabase(), "--namespace", "ann"]
  const session = (id, texts) => save(join(box.home, `.claude/projects/-é_%/${id}.jsonl`), claudeSession(id, texts))
  const hook = (transcript_path) =>
    box.forkleaf(["hook", ...store], { stdin: JSON.stringify({ hook_event_name: "Stop", transcript_path }) })
  const silent = { code: 0, stdout: "", stderr: "" }

  // The hooks race each other to make the tables.
  const paths = ["a", "b"].map((id) => session(id, ["A heron \0 \ud800"]))
  expect(await Promise.all(paths.map(hook))).toEqual([silent, silent])
  session("c", birds)
  expect(await box.json(["sync", ...store])).toMatchObject({ added: 1, unchangedFiles: 2 })
  const { call, failure } = await connect(box, ...store)
  expect((await call("search", { query: "heron \0" })).hits).toHaveLength(3)
  expect((await call("show", { id: "a" })).turns).toMatchObject([{ content: "A heron \0 \ud800" }])
  expect(await failure("show", { id: "a\0" })).toContain("No session")
  const huge = Number.MAX_SAFE_INTEGER
  expect(await failure("show", { id: "a", from: huge })).toContain("turns 1 to 1")
  expect((await call("show", { id: "c", to: huge })).turns).toHaveLength(4)
  const everything = { query: "heron", limit: huge, since: "0001-01-01", until: "9999-12-31" }
  expect((await call("search", everything)).hits).toHaveLength(3)

  server.stop()
  const grown = session("c", [...birds, "A bittern!"])
  const [hooked, searched] = [await hook(grown), await failure("search", { query: "bittern" })]
  expect(hooked).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(/^forkleaf: .+\n$/) })
  expect(hooked.stderr + searched).not.toContain(server.password)

  server.start()
  expect(await box.json(["sync", ...store])).toMatchObject({ updated: 1, unchangedFiles: 2 })
  expect((await call("search", { query: "bittern" })).hits).toMatchObject([{ sessionId: "c", turn: 5 }])
})

it.each(["its working folder", "its root"])("takes . and why's files from the client: %s", async (how) => {
  const box = sandbox()
  const { repo, git } = repository(box, { "birds.txt": "heron\n" })
  const footprint = { commits: [git("rev-parse", "HEAD").trim()] }
  await archive(
    box,
    turnsLine("here", birds, { project: repo, footprint }) + turnsLine("there", birds, { project: "/other" }),
  )
  const client = how === "its root" ? { ...box, root: repo } : { ...box, home: repo }
  const { call, failure } = await connect(client)
  expect((await call("search", { query: "heron", project: "." })).hits).toMatchObject([{ sessionId: "here" }])
  const { notice, sessions } = await call("why", { target: "birds.txt:1" })
  expect([notice, sessions]).toMatchObject([
    expect.stringContaining("quoted"),
    [{ sessionId: "here", basis: "commit" }],
  ])
  expect(await failure("why", { target: "nothing" })).toContain("no file and no commit")

  const confined = await connect(client, "--project", "/other")
  expect((await confined.call("why", { target: "HEAD" })).sessions).toEqual([])
})
