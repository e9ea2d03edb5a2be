import { copyFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
// The sessions of both recall sets, repeated under new ids up to each size. Every fifth question is a query.
import { DatabaseSync } from "@photostructure/sqlite"
import { MemoryTree } from "forkleaf/memory-tree"
import { layerPostgres } from "forkleaf/memory-tree/postgres"
import { memoriesOf, miniSearch, open, postgres } from "./memory.mjs"
import { bin, median, peakMegabytes, report, runNode, scratch, time } from "./support.mjs"

const memories = [...memoriesOf("locomo"), ...memoriesOf("beam")]
const originals = memories.flatMap((memory) => memory.conversations)
const queries = memories
  .flatMap((memory) => memory.questions.map(({ query }) => query))
  .filter((_, index) => index % 5 === 0)
const sessions = (count, prefix) =>
  Array.from({ length: count }, (_, index) => ({
    ...originals[(index * 7) % originals.length],
    sessionId: `${prefix}${index}`,
  }))

/** Times each action on each input. They take turns, so that a busy moment slows them all alike. */
const timeEach = async (inputs, actions) => {
  const times = actions.map(() => [])
  for (const input of inputs)
    for (const [at, action] of actions.entries()) times[at].push(await time(() => action(input)))
  return times
}
const mean = (values) => values.reduce((a, b) => a + b) / values.length
const ratio = (name, [ours, baseline], atMost) =>
  report(name, ours / baseline, { atMost, detail: `${ours.toFixed(2)} ms against ${baseline.toFixed(2)} ms` })

const home = scratch()
const stores = []
let archivingMs
for (const size of [2_500, 25_000]) {
  const path = join(home, `${size}.db`)
  const store = open(MemoryTree.layerSqlite({ path }))
  const all = sessions(size, "s")
  archivingMs = await time(() => store.archive(all))
  stores.push(store)
  ratio(
    `median search / MiniSearch, ${size} sessions`,
    (await timeEach(queries, [store.search, miniSearch(all)])).map(median),
    1,
  )
  const detail = `the store has ${(statSync(path).size / 2 ** 20).toFixed(0)} MB`
  report(
    `peak MB of a search process, ${size} sessions`,
    peakMegabytes([bin, "search", queries[0], "--store", path], { home }),
    { atMost: 150, detail },
  )
}

const [small, large] = stores

// Four words in a row from some turn, and a query whose longest word has two letters swapped.
const phraseOf = (index) => {
  const { turns } = originals[(index * 13) % originals.length]
  return turns[index % turns.length].content.split(" ").slice(2, 6).join(" ")
}
const withSlip = (query) => {
  const [word] = query.match(/[a-z]+/gi).toSorted((a, b) => b.length - a.length)
  return query.replace(word, word.slice(0, 2) + word[3] + word[2] + word.slice(4))
}
const find = (query, options) => large.use((memory) => memory.find(query, options))
const slips = []
for (const query of queries) if ((await find(withSlip(query))).corrected) slips.push(query)
const phrases = queries.map((_, index) => phraseOf(index))
const exactly = (phrase) => find(phrase, { exact: true })
ratio(
  "median exact search / plain search, 25000 sessions",
  (await timeEach([...queries.keys()], [(at) => exactly(phrases[at]), (at) => find(queries[at])])).map(median),
  3,
)
ratio(
  "median search with a mended slip / without, 25000 sessions",
  (await timeEach(slips, [(query) => find(withSlip(query)), find])).map(median),
  3,
)
const absent = await time(() => exactly("nowhere_at_all"))
report("seconds for an exact word that no session has, 25000 sessions", absent / 1000)

const largePath = join(home, "25000.db")
const running =
  (...args) =>
  () =>
    runNode(args, { home })
for (const args of [["list"], ["search", queries[0]]]) {
  const times = await timeEach(Array(21), [running(bin, ...args, "--store", largePath), running("-e", "0")])
  ratio(`${args[0]} process / node -e 0, 25000 sessions`, times.map(median), 3)
}

// Later formats only add to format 1, so taking that away again gives a store as the first release wrote it.
const oldPath = join(home, "format-1.db")
const current = new DatabaseSync(largePath)
current.exec("PRAGMA wal_checkpoint(TRUNCATE)")
current.close()
copyFileSync(largePath, oldPath)
const old = new DatabaseSync(oldPath)
const added = old.prepare(`SELECT type, name FROM sqlite_schema WHERE name = 'forkleaf_nodes_period' OR type = 'table'
  AND substr(name, 10) NOT IN ('namespaces', 'nodes', 'parts', 'chunks', 'segments', 'pages', 'tombstones', 'bookmarks')`)
for (const { type, name } of added.all()) old.exec(`DROP ${type} ${name}`)
old.exec("ALTER TABLE forkleaf_tombstones DROP COLUMN fingerprint")
old.exec("PRAGMA user_version = 1")
old.close()
ratio(
  "migrating from format 1 / archiving, 25000 sessions",
  [await time(running(bin, "list", "--store", oldPath)), archivingMs],
  1,
)

// Means, so that the occasional merge and seal are counted.
const archiveInBoth = [large, small].map((store) => (conversation) => store.archive([conversation]))
ratio("one more session, 25000 / 2500", (await timeEach(sessions(300, "more"), archiveInBoth)).map(mean), 2)
const turns = originals.flatMap((conversation) => conversation.turns).slice(0, 1_200)
const growing = Array.from({ length: 201 }, (_, more) => ({ sessionId: "long", turns: turns.slice(0, 1_000 + more) }))
ratio(
  "one more turn after 1000, 25000 / 2500",
  (await timeEach(growing, archiveInBoth)).map((times) => mean(times.slice(1))),
  2,
)

const server = await postgres()
if (server) {
  const url = server.createDatabase()
  const loading = open(layerPostgres({ url }))
  await loading.archive(sessions(25_000, "s"))
  await loading.close()
  // A backend reports its statistics as it ends.
  const scanned = async () => {
    await setTimeout(1_000)
    return Number(
      server.psql(url, "SELECT sum(seq_tup_read) FROM pg_stat_user_tables WHERE relname <> 'forkleaf_segments'"),
    )
  }
  const before = await scanned()
  const shared = open(layerPostgres({ url }))
  ratio(
    "median search, PostgreSQL / SQLite, 25000 sessions",
    (await timeEach(queries, [shared.search, large.search])).map(median),
    3,
  )
  await shared.close()
  report("rows that a PostgreSQL search reads without an index", ((await scanned()) - before) / queries.length, {
    atMost: 1,
  })
}
for (const store of stores) await store.close()
