import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { gunzipSync } from "node:zlib"
// Each memory is archived into an empty store, and each question is searched unchanged.
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { DatabaseSync } from "@photostructure/sqlite"
import { MemoryTree } from "forkleaf/memory-tree"
import { layerPostgres } from "forkleaf/memory-tree/postgres"
import { measure, memoriesOf, miniSearch, open, postgres, textOf } from "./memory.mjs"
import { bin, dataDir, report, runNode, scratch } from "./support.mjs"

const fts5 = (conversations) => {
  const database = new DatabaseSync(":memory:")
  database.exec("CREATE VIRTUAL TABLE sessions USING fts5 (id UNINDEXED, text, tokenize = 'porter unicode61')")
  for (const one of conversations)
    database.prepare("INSERT INTO sessions VALUES (?, ?)").run(one.sessionId, textOf(one))
  const select = database.prepare("SELECT id AS sessionId FROM sessions WHERE sessions MATCH ? ORDER BY rank LIMIT 10")
  return (query) =>
    select.all(
      query
        .match(/[\p{L}\p{N}]+/gu)
        .map((word) => `"${word}"`)
        .join(" OR "),
    )
}

const forkleaf = (layer) => async (conversations) => {
  const store = open(layer())
  await store.archive(conversations)
  return store
}

const dir = scratch()
let stores = 0
const sets = [
  { name: "LoCoMo", memories: memoriesOf("locomo"), targets: [76, 93.5] },
  { name: "BEAM", memories: memoriesOf("beam"), targets: [42, 72] },
]
const server = await postgres()
for (const { name, memories, targets } of sets) {
  const ours = await measure(
    memories,
    forkleaf(() => MemoryTree.layerSqlite({ path: join(dir, `${stores++}.db`) })),
  )
  const plain = await measure(memories, (conversations) => ({ search: fts5(conversations) }))
  const mini = await measure(memories, (conversations) => ({ search: miniSearch(conversations) }))
  for (const [at, figure] of ["any@1", "any@5", "NDCG@10"].entries()) {
    report(`${name} ${figure}`, ours[at], {
      atLeast: targets[at],
      detail: `FTS5 ${plain[at].toFixed(1)}, MiniSearch ${mini[at].toFixed(1)}`,
    })
  }
  if (!server) continue
  const shared = await measure(
    memories,
    forkleaf(() => layerPostgres({ url: server.createDatabase() })),
  )
  report(
    `${name} on PostgreSQL, largest difference`,
    Math.max(...ours.map((figure, at) => Math.abs(figure - shared[at]))),
    { atMost: 1 },
  )
}

// Real coding sessions, archived from their files by the command.
const sessionsDir = dataDir("recall/coding/sessions")
const linesOf = (path) =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
const questions = linesOf(dataDir("recall/coding/questions.jsonl"))
const path = join(dir, "coding.db")
runNode([bin, "archive", sessionsDir, "--store", path], { home: dir })
const coding = open(MemoryTree.layerSqlite({ path }))
const recallOf = (store, questions) => measure([{ questions }], () => ({ search: store.search }))

const ofAll = await recallOf(coding, questions)
for (const [at, figure] of ["any@1", "any@5", "NDCG@10"].entries())
  report(`coding ${figure}`, ofAll[at], { atLeast: [78, 93][at] })
for (const kind of new Set(questions.map((question) => question.kind))) {
  const ofKind = questions.filter((question) => question.kind === kind)
  const [first, topFive] = await recallOf(coding, ofKind)
  const detail = `any@1 ${first.toFixed(1)}, of ${ofKind.length}`
  report(`coding, ${kind}: any@5`, topFive, { atLeast: kind === "touched" ? 90 : undefined, detail })
}
if (server) {
  const url = server.createDatabase()
  runNode([bin, "archive", sessionsDir], { home: dir, env: { FORKLEAF_STORE: url } })
  const shared = open(layerPostgres({ url }))
  const figures = await recallOf(shared, questions)
  await shared.close()
  report(
    "coding on PostgreSQL, largest difference",
    Math.max(...ofAll.map((figure, at) => Math.abs(figure - figures[at]))),
    { atMost: 1 },
  )
}

// Every commit that git announces, as "[branch 4be1f09] subject", anywhere in a session's file.
const commits = readdirSync(sessionsDir).flatMap((name) => {
  const announced = String(gunzipSync(readFileSync(join(sessionsDir, name)))).matchAll(
    /(?:"|\\n)\[[\w./()+ -]+ ([\da-f]{7,40})\] /g,
  )
  return [...new Set(Array.from(announced, ([, commit]) => commit))].map((commit) => ({ commit, name }))
})
let listed = 0
for (const { commit, name } of commits) {
  const sessions = await coding.use((memory) => memory.list({ commit }))
  if (sessions.some(({ sessionId }) => name.startsWith(sessionId))) listed++
}
report("commits whose session list finds, %", (100 * listed) / commits.length, {
  atLeast: 95,
  detail: `${listed} of ${commits.length}`,
})

// Commits of that project, many made by hand or rebased. `gold` is empty for those that have no session here.
const outcomes = { right: 0, wrong: 0, claimed: 0 }
for (const { commit, subject, authorTime, files, gold } of linesOf(dataDir("recall/coding/commits.jsonl"))) {
  const [first] = await coding.use((memory) =>
    memory.why({ commit, subject, authorTime: Date.parse(authorTime), files }),
  )
  if (first !== undefined) outcomes[gold.includes(first.sessionId) ? "right" : gold.length > 0 ? "wrong" : "claimed"]++
}
report("why, of 224 commits: a right session first", outcomes.right, { atLeast: 150 })
report("why: a wrong one first", outcomes.wrong, { atMost: 8 })
report("why, of 46 commits that have no session: claimed", outcomes.claimed, { atMost: 0 })

const errors = linesOf(dataDir("recall/coding/errors.jsonl"))
const elsewhere = (line) =>
  line
    .replace(/^cmd\/entire\//, "/home/ci/work/")
    .replace(/:\d+:\d+:/, ":1234:5:")
    .replace(/\([\d.]+s\)/, "(7.89s)")
const variants = { "as printed": (line) => line, "with another folder, line and time": elsewhere }
for (const [name, vary] of Object.entries(variants)) {
  const [first] = await recallOf(
    coding,
    errors.map(({ query, gold }) => ({ query: vary(query), gold })),
  )
  report(`of 40 pasted errors, ${name}: the session first`, (first * errors.length) / 100, { atLeast: 36 })
}
await coding.close()

const client = new Client({ name: "bench", version: "1" })
await client.connect(
  new StdioClientTransport({ command: process.execPath, args: [bin, "mcp", "--store", path], env: { HOME: dir } }),
)
const sizes = []
for (const { query } of questions) {
  const { content } = await client.callTool({ name: "search", arguments: { query } })
  sizes.push(Buffer.byteLength(content[0].text))
}
report("MCP: the list of tools, kB", Buffer.byteLength(JSON.stringify(await client.listTools())) / 1000, { atMost: 7 })
report("MCP: the longest text of a default search, kB", Math.max(...sizes) / 1000, { atMost: 4.5 })
await client.close()
